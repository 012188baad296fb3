-- An attempt's lease, and the ways in which a job or a part goes back to its queue.
local MOST_COUNTED_CRASHES = 3
local MOST_SHARED_CRASHES = 2
local LONGEST_PAUSE_MS = 10000

local function lease_key(token)
  return PREFIX .. 'lease:' .. token
end

-- The job or part, if this attempt still holds it.
local function load_if_held(id, token)
  local job = load_job(id)
  if job and job.token == token then return job end
end

-- Counts the time since a lease was last heard of as its owner's worker time. Returns the lease as it was.
local function charge_lease_time(token)
  local lease = read(lease_key(token), {'queue', 'owner', 'lane', 'began', 'heard'})
  lease.subqueue = lease.lane
  if lease.heard then
    add_time_spent(POOL_OF[lease.queue], lease.owner, lease.subqueue, time_since(lease.heard))
    call('HSET', lease_key(token), 'heard', NOW)
  end
  return lease
end

-- A split job's time runs while any of its parts does. This fails it at its limit, and says whether it goes on.
local function charge_part_time(part, lease)
  local key = job_key(part.parent)
  local job = read(key, {'ran', 'ticked', 'limit'})
  local ran_ms = job.ran + time_since(math.max(job.ticked, lease.heard))
  write(key, {ran = ran_ms, ticked = NOW})
  if ran_ms <= job.limit * 1000 then return true end

  local message = string.format('the job passed its time limit of %g s; raise time_limit_s or send less', job.limit)
  fail_job(load_job(part.parent), 'timed_out', message)
  return false
end

-- A split job shows as running between two parts, unless the pause grows long or no worker is left.
local function show_paused_jobs_as_queued()
  local paused_before = NOW
  if has_worker('long') then paused_before = NOW - LONGEST_PAUSE_MS end
  for _, id in ipairs(call('ZRANGEBYSCORE', PREFIX .. 'paused', '-inf', paused_before)) do
    call('ZREM', PREFIX .. 'paused', id)
    set_status(load_job(id), 'queued')
  end
end

local function count_part_as_stopped(job_id)
  local still_running = call('HINCRBY', job_key(job_id), 'parts_running', -1)
  if still_running == 0 then call('ZADD', PREFIX .. 'paused', NOW, job_id) end
end

local function leave_attempt(job)
  call('HDEL', job.key, 'token')
  if job.parent then
    count_part_as_stopped(job.parent)
  else
    delete_staged_result(job)
    set_status(job, 'queued')
  end
end

-- For an attempt that ended through no fault. A split job keeps its work, so its attempts were not counted.
local function uncount_attempt(job)
  if is_split(job) then return end
  if call('HINCRBY', job.key, 'attempts', -1) == 0 then call('HDEL', job.key, 'started') end
end

local function hand_back(job)
  uncount_attempt(job)
  leave_attempt(job)
  enqueue(job)
end

-- No worker runs two isolated jobs at once. So one that kills whole workers cannot take another down with it.
local function is_isolated(job)
  return job.shared_crashes >= MOST_SHARED_CRASHES
end

-- If other jobs died with it, nothing says whose fault that was. Such a crash is shared, and the first few are free.
local function recover_from_crash(job, is_shared, cause)
  if is_shared and not is_isolated(job) then
    call('HINCRBY', job.key, 'pardons', 1)
  elseif call('HINCRBY', job.key, 'strikes', 1) >= MOST_COUNTED_CRASHES then
    fail_job(whole_job(job), 'worker_lost', 'three attempts crashed; in the last, ' .. cause)
    return
  end
  if is_split(job) then call('HINCRBY', job_key(job.parent or job.id), 'attempts', 1) end
  count('totals', 'rescues', 1)
  leave_attempt(job)
  enqueue(job)
end

-- By worker: the token of the isolated job that it runs.
local ISOLATED_KEY = PREFIX .. 'suspects'

-- Calls `on_unfinished` with each job that the lease still holds. `has_succeeded` has ids that need no look.
local function end_lease(token, on_unfinished, has_succeeded)
  local lease = read(lease_key(token), {'worker', 'jobs'})
  call('ZREM', PREFIX .. 'leases', token)
  call('DEL', lease_key(token))
  if lease.worker and call('HGET', ISOLATED_KEY, lease.worker) == token then call('HDEL', ISOLATED_KEY, lease.worker) end

  for _, id in ipairs(words(lease.jobs)) do
    local may_be_held = not (has_succeeded and has_succeeded[id])
    if may_be_held and call('HGET', job_or_part_key(id), 'token') == token then on_unfinished(load_job(id)) end
  end
end
