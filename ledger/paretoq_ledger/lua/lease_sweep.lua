-- Rescues the jobs of expired leases, and replies with their ids.
-- A long gap since the last sweep may mean that Redis was away and nobody could renew.
-- Healthy workers then get a grace period first.
-- args: lease_ms, outage_ms
local MOST_LEASES = 50
local half_a_lease = math.floor(args.lease_ms / 2)

local sweep = read(PREFIX .. 'sweep', {'last', 'grace'})
local follows_outage = NOW - (sweep.last or 0) > args.outage_ms
local grace_until = follows_outage and NOW + half_a_lease or tonumber(sweep.grace)
allow_writes_when_full()
write(PREFIX .. 'sweep', {last = NOW, grace = grace_until})
if NOW < grace_until then return {} end

-- Leases of one worker that fell silent together were lost together.
local silent_by_worker = {}
for _, token in ipairs(call('ZRANGEBYSCORE', PREFIX .. 'leases', '-inf', NOW + half_a_lease)) do
  local worker = call('HGET', lease_key(token), 'worker')
  silent_by_worker[worker] = silent_by_worker[worker] or {}
  append(silent_by_worker[worker], token)
end

local rescued = {}
for _, token in ipairs(members_up_to(PREFIX .. 'leases', NOW, MOST_LEASES)) do
  local lease = read(lease_key(token), {'worker', 'jobs', 'shared'})
  local silent = silent_by_worker[lease.worker]
  local is_shared = lease.shared or #words(lease.jobs) > 1 or #silent > 1

  for _, other in ipairs(silent) do -- some may expire only by a later sweep
    if other ~= token and exists(lease_key(other)) then call('HSET', lease_key(other), 'shared', 1) end
  end
  end_lease(token, function(job)
    recover_from_crash(job, is_shared, 'the worker stopped answering')
    append(rescued, job.parent or job.id)
  end)
end
return rescued
