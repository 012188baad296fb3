-- Cancels jobs at once. A running attempt finds its token gone, stops, and can write nothing.
-- args: owner, ids
for _, id in ipairs(args.ids) do
  local job = load_job(id)
  local is_unfinished = job and (job.status == 'queued' or job.status == 'running')
  if is_unfinished and job.owner == args.owner then finish_job(job, {status = 'cancelled'}) end
end
