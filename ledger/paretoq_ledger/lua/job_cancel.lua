-- Cancels jobs at once. A running attempt finds its token gone, stops, and can write nothing.
local owner = arg()
while more() do
  local job = load(arg())
  if job and job.owner == owner then cancel(job) end
end
