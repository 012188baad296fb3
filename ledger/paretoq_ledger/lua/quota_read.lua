-- What an owner holds and may hold, and how many owners have reached a quota.
-- args: owner, limits
local most = limits(args.limits)

local owners_at_quota = 0
for _, owner in ipairs(call('HKEYS', PREFIX .. 'usage')) do
  local is_full = bytes_stored_by(owner) + JOB_BYTES > most.owner_bytes or jobs_queued_by(owner) >= most.owner_jobs
  if is_full then owners_at_quota = owners_at_quota + 1 end
end

local waiting_for_storage = 0
for _, owner in ipairs(all_members(PREFIX .. 'parked')) do
  waiting_for_storage = waiting_for_storage + call('ZCARD', storage_wait_key(owner))
end

return named{
  stored_bytes = bytes_stored_by(args.owner),
  max_stored_bytes = if_finite(most.owner_bytes),
  waiting_jobs = jobs_queued_by(args.owner),
  max_waiting_jobs = if_finite(most.owner_jobs),
  owners_at_quota = owners_at_quota,
  waiting_for_storage = waiting_for_storage,
}
