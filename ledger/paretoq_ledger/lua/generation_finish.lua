-- Writes a generation together with its job's result. If another generation or new settings came after the
-- snapshot, nothing is written and the job goes back to the queue, to start again from a fresh one.
local token, revision, number = arg(), arg(), tonumber(arg())
local generation, summary, carry, archive, standing = arg(), arg(), arg(), arg(), arg()
local job = held(arg(), token)
local key = job and frontier_of(job)
local now = key and call('HMGET', key, 'uid', 'revision', 'generation')
local current = now and now[2] == revision and tonumber(now[3] or 0) + 1 == number
if current then
  record_outcome(job)
  call('HSET', key, 'generation', number, 'carry', carry, 'archive', archive, 'standing', standing)
  call('HSET', P .. 'generations:' .. now[1], number, generation)
  call('HSET', P .. 'summaries:' .. now[1], number, summary)
end
end_lease(token, hand_back)
return current and 1 or 0
