-- Extends a lease and notes progress, which never falls. "stop" says that the job was cancelled, timed out or given to
-- another attempt. "wanted" tells an express slot that a job which has not been tried is waiting, and
-- "stay" that it may keep its own.
local token, id, lease_ms, progress = arg(), arg(), tonumber(arg()), tonumber(arg())
local job = held(id, token)
if not job then return 'stop' end
even_when_full()
call('ZADD', P .. 'leases', NOW + lease_ms, token)
local lease = account(token)
if job.parent then return within_time(job, lease) and 'go on' or 'stop' end
if progress and progress > tonumber(call('HGET', job.key, 'progress') or -1) then call('HSET', job.key, 'progress', progress) end
if lease.queue ~= 'express' then return 'go on' end

-- A frontier's run must not wait for other owners' work, so it keeps the slot if its owner had no other.
local function has_another_slot()
  for _, other in ipairs(call('ZRANGE', P .. 'leases', 0, -1)) do
    local theirs = read(P .. 'lease:' .. other, {'owner', 'queue', 'began'})
    local was_first = theirs.queue == 'express' and tonumber(theirs.began) < tonumber(lease.began)
    if theirs.owner == job.owner and (theirs.queue == 'long' or was_first) then return true end
  end
end
if job.tool == 'frontier-recompute' and not has_another_slot() then return 'stay' end
return call('EXISTS', turns_key('express')) == 1 and 'wanted' or 'go on'
