-- An owner's quota, and what it stores beside its frontiers. With no limits, the quota is that for a job's result.
-- args: owner, limits
local quota
if args.limits then
  store_limits(args.limits)
  quota = limits(args.limits).owner_bytes
else
  quota = quota_for_results()
end
local in_database = read_number(PREFIX .. 'frontier_bytes', args.owner)
return named{quota = if_finite(quota), used = bytes_stored_by(args.owner) - in_database}
