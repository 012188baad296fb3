-- Queues the jobs that waited for storage, if there is now free memory for their results.
-- Those that have waited for `give_up_ms` fail. The reply is how many did either.
-- args: give_up_ms
local MARGIN = 1.25 -- so that a job does not come straight back
local MOST_JOBS = 500
local ended = 0

local function end_waits_of(owner)
  local key = storage_wait_key(owner)
  local free_bytes = free_bytes_for_results(owner)
  for _, id in ipairs(call('ZRANGE', key, 0, MOST_JOBS - 1)) do
    local job = read(job_key(id), {'needs', 'parked'})
    if not job.needs then
      call('ZREM', key, id)
    elseif job.needs * MARGIN <= free_bytes then
      free_bytes = free_bytes - job.needs * MARGIN
      call('ZREM', key, id)
      call('HDEL', job_key(id), 'needs')
      enqueue(load_job(id))
      ended = ended + 1
    elseif tonumber(job.parked) <= time_ago(args.give_up_ms) then
      local why = 'and there was no room for an hour; delete finished work or prune a frontier, then send it again'
      fail_for_storage(load_job(id), job.needs, why)
      ended = ended + 1
    end
  end
  if not exists(key) then call('ZREM', PREFIX .. 'parked', owner) end
end

for _, owner in ipairs(all_members(PREFIX .. 'parked')) do end_waits_of(owner) end
return ended
