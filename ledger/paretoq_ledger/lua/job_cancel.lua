-- Cancels jobs at once. A running attempt finds its token gone, stops, and can write nothing.
local owner = arg()
while more() do
  local job = load(arg())
  if job and job.owner == owner and (job.status == 'queued' or job.status == 'running') then conclude(job, 'cancelled') end
end
