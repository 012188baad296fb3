-- Queues the job of a frontier's run, unless it is there already. With no terms, it is not refused for lack of room.
local id, owner = arg(), arg()
local frontier, trigger, due = arg(), arg(), arg()
local key, fingerprint, terms = arg(), arg(), arg()
local verdict, earlier = replay(key, fingerprint)
if verdict then return named{verdict = verdict, job = earlier and show(earlier)} end
if call('EXISTS', P .. 'job:' .. id) == 0 then
  if terms == '' then even_when_full() else verdict = refusal(terms, owner, JOB_BYTES, 1) end
  if verdict then return named{verdict = verdict} end
  local fields = named{version = '1.0.0', frontier = frontier, trigger = trigger, idempotency = key, due = due ~= '' and due}
  create(id, owner, 'frontier-recompute', 'long', JOB_BYTES, unpack(fields))
  if key ~= '' then call('SET', P .. key, fingerprint .. ' ' .. id) end
end
return named{verdict = 'accepted', job = show(id)}
