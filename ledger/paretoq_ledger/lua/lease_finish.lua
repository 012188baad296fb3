-- Ends an attempt: records the outcomes of the jobs that it still holds, and hands back those it did not run.
local token, recorded = arg(), 0
while more() do
  if record_outcome(held(arg(), token)) then recorded = recorded + 1 end
end
end_lease(token, hand_back)
return recorded
