-- Ends an attempt: records the outcomes of the jobs that it still holds, and hands back those it did not run.
local token, recorded = arg(), 0
while more() do
  local job = held(arg(), token)
  record_outcome(job)
  recorded = recorded + (job and 1 or 0)
end
end_lease(token, hand_back)
return recorded
