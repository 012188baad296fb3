-- Accepts a job: its record, its idempotency key, its place in the queue and its Celery message, all or none.
-- args: id, owner, limits, idempotency, input, fields
local earlier = earlier_request()
if earlier then return reply_with_job(earlier) end

if not exists(job_key(args.id)) then
  local fields = args.fields
  fields.owner = args.owner
  fields.input = bytes_of(args.input)
  fields.bytes = job_bytes(#fields.input + (fields.labels_bytes or 0), fields.webhook)

  local refusal = refusal_of{bytes = fields.bytes, jobs = 1} or refusal_if_dataset_is_missing(args.owner, fields.datasets)
  if refusal then return named(refusal) end
  create_job(args.id, fields)
  count_dataset_users(args.owner, fields.datasets, 1)
end
return reply_with_job{verdict = 'accepted', id = args.id}
