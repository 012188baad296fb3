-- Queues the job of a frontier's run, unless it is there already. With no terms it is not refused, unless a
-- schedule made it: that goes by the limits for results, so that no owner's schedules can fill the queue or Redis.
local id, owner = arg(), arg()
local frontier, trigger, due = arg(), arg(), arg()
local key, fingerprint, terms = arg(), arg(), arg()
local verdict, earlier = replay(key, fingerprint)
if verdict then return named{verdict = verdict, job = earlier and show(earlier)} end
if call('EXISTS', P .. 'job:' .. id) == 0 then
  if terms ~= '' then
    verdict = refusal(terms, owner, JOB_BYTES, 1)
  elseif due ~= '' and waiting_of(owner) >= limits().owner_jobs then
    verdict = string.format('owner_jobs %.0f %.0f', limits().owner_jobs, waiting_of(owner))
  elseif due ~= '' and stored_by(owner) + JOB_BYTES > limits().owner_bytes * QUOTA_FOR_RESULTS then
    verdict = string.format('owner_bytes %.0f %.0f %.0f', limits().owner_bytes, stored_by(owner), JOB_BYTES)
  elseif due ~= '' and room_for_results(owner) < JOB_BYTES then
    verdict = 'memory'
  else
    even_when_full()
  end
  if verdict then return named{verdict = verdict} end
  local fields = named{version = '1.0.0', frontier = frontier, trigger = trigger, idempotency = key, due = due ~= '' and due}
  create(id, owner, 'frontier-recompute', 'long', JOB_BYTES, unpack(fields))
  if key ~= '' then call('SET', P .. key, fingerprint .. ' ' .. id) end
end
return named{verdict = 'accepted', job = show(id)}
