-- Queues the job of a frontier's run, unless it is there already.
-- With no limits it has been admitted before. It can then only be refused if a schedule made it `due`.
-- args: id, owner, frontier, trigger, due, idempotency, limits
local owner = args.owner

-- This goes by the limits for results, so that no owner's schedules can fill the queue or Redis.
local function refusal_of_scheduled_run()
  if jobs_queued_by(owner) >= limits().owner_jobs then return too_many_jobs(owner) end
  if bytes_stored_by(owner) + JOB_BYTES > quota_for_results() then return too_many_bytes(owner, JOB_BYTES) end
  if free_bytes_for_results(owner) < JOB_BYTES then return {verdict = 'memory'} end
end

local earlier = earlier_request()
if earlier then return reply_with_job(earlier) end

if not exists(job_key(args.id)) then
  local refusal
  if args.limits then
    refusal = refusal_of{bytes = JOB_BYTES, jobs = 1}
  elseif args.due then
    refusal = refusal_of_scheduled_run()
  end
  if refusal then return named(refusal) end

  if not args.limits then allow_writes_when_full() end
  create_job(args.id, {
    owner = owner,
    tool = 'frontier-recompute',
    version = '1.0.0',
    queue = 'long',
    bytes = JOB_BYTES,
    frontier = args.frontier,
    trigger = args.trigger,
    due = args.due and digits(args.due),
  })
end
return reply_with_job{verdict = 'accepted', id = args.id}
