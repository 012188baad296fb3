-- Says that a worker or a scheduler will be alive for a while or, with 0 ms, that it has gone.
-- args: role, description, for_ms
local key = PREFIX .. args.role
call('ZREM', key, args.description)
call('ZREMRANGEBYSCORE', key, '-inf', NOW)
if args.for_ms > 0 then call('ZADD', key, NOW + args.for_ms, args.description) end
show_paused_jobs_as_queued()
