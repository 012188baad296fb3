-- Extends a lease, and notes the job's progress, which never falls. The reply is a `Renewal` of leases.py.
-- args: token, id, lease_ms, progress
local job = load_if_held(args.id, args.token)
if not job then return 'stop' end

allow_writes_when_full()
call('ZADD', PREFIX .. 'leases', NOW + args.lease_ms, args.token)
local lease = charge_lease_time(args.token)
if job.parent then return charge_part_time(job, lease) and 'go on' or 'stop' end

if args.progress and args.progress > tonumber(call('HGET', job.key, 'progress') or -1) then
  call('HSET', job.key, 'progress', args.progress)
end
if lease.queue ~= 'express' then return 'go on' end

local function owner_has_another_slot()
  for _, token in ipairs(all_members(PREFIX .. 'leases')) do
    local other = read(lease_key(token), {'owner', 'queue', 'began'})
    local is_earlier_express = other.queue == 'express' and tonumber(other.began) < tonumber(lease.began)
    if other.owner == job.owner and (other.queue == 'long' or is_earlier_express) then return true end
  end
  return false
end

-- A frontier's run must not wait for other owners' work.
if job.tool == 'frontier-recompute' and not owner_has_another_slot() then return 'stay' end
if exists(scores_key('express')) then return 'wanted' end
return 'go on'
