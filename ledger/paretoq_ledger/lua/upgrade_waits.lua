-- In format 2, the `idle` of a job that was queued again had the time of that taken off it. This gives each its field.
-- args: ids
allow_writes_when_full()
for _, id in ipairs(args.ids) do
  local idle = read_number(job_key(id), 'idle')
  -- The two cannot be told apart any more. But only their difference is ever used, and this keeps it.
  if idle < 0 then write(job_key(id), {idle = 0, requeued = digits(-idle)}) end
end
