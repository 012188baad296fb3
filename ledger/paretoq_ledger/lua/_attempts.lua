-- An attempt's lease, and the ways in which a job or a part goes back to its queue.
local MAX_STRIKES, MAX_PARDONS, PAUSE_MS = 3, 2, 10000

local function held(id, token)
  local job = load(id)
  if job and job.token == token then return job end
end

-- Counts the time since a lease was last heard of against its owner's turns, and returns the lease.
local function account(token)
  local lease = read(P .. 'lease:' .. token, {'queue', 'owner', 'lane', 'began', 'heard'})
  if lease.heard then
    spend(POOL_OF[lease.queue], lease.owner, lease.lane, since(lease.heard))
    call('HSET', P .. 'lease:' .. token, 'heard', NOW)
  end
  return lease
end

-- A split job's time runs while any of its parts does. This fails it at its limit, and says whether it goes on.
local function within_time(part, lease)
  local job = read(key_of(part.parent), {'ran', 'ticked', 'limit'})
  local ran = job.ran + since(math.max(job.ticked, lease.heard))
  call('HSET', key_of(part.parent), 'ran', ran, 'ticked', NOW)
  if ran <= job.limit * 1000 then return true end
  local message = string.format('the job passed its time limit of %g s; raise time_limit_s or send less', job.limit)
  conclude(load(part.parent), 'failed', 'timed_out', message)
end

-- A split job stays running between two parts, unless the pause grows long or no worker is left.
local function queue_paused_jobs()
  for _, id in ipairs(call('ZRANGEBYSCORE', P .. 'paused', '-inf', is_served('long') and NOW - PAUSE_MS or NOW)) do
    call('ZREM', P .. 'paused', id)
    move(load(id), 'queued')
  end
end

local function part_ended(job_id)
  if call('HINCRBY', key_of(job_id), 'parts_running', -1) == 0 then call('ZADD', P .. 'paused', NOW, job_id) end
end

local function leave_attempt(job)
  call('HDEL', job.key, 'token')
  if job.parent then return part_ended(job.parent) end
  drop_staged(job)
  move(job, 'queued')
end

local function requeue(job)
  leave_attempt(job)
  enqueue(job)
end

-- An attempt died. If others died with it, nothing says whose fault that was, so the job is pardoned. A job out of
-- pardons is a suspect: no worker runs two at once, so the guilty one cannot take another down with it.
local function lose(job, shared, cause)
  if shared and job.pardons < MAX_PARDONS then
    call('HINCRBY', job.key, 'pardons', 1)
  elseif call('HINCRBY', job.key, 'strikes', 1) >= MAX_STRIKES then
    return conclude(job.parent and load(job.parent) or job, 'failed', 'worker_lost', 'three attempts crashed; in the last, ' .. cause)
  end
  if job.parent or job.stages then call('HINCRBY', key_of(job.parent or job.id), 'attempts', 1) end
  count('totals', 'rescues', 1)
  requeue(job)
end

-- Ends a lease, and calls `leftover` on each job that it still holds.
local function end_lease(token, leftover)
  local worker, ids = unpack(call('HMGET', P .. 'lease:' .. token, 'worker', 'jobs'))
  call('ZREM', P .. 'leases', token)
  call('DEL', P .. 'lease:' .. token)
  if worker and call('HGET', P .. 'suspects', worker) == token then call('HDEL', P .. 'suspects', worker) end
  for _, id in ipairs(words(ids)) do
    if call('HGET', key_of(id), 'token') == token then leftover(load(id)) end
  end
end

-- Once a job is split its work is kept, so only a crash counts as a further attempt.
local function forget_attempt(job)
  if job.parent or job.stages then return end
  if call('HINCRBY', job.key, 'attempts', -1) == 0 then call('HDEL', job.key, 'started') end
end

local function hand_back(job)
  forget_attempt(job)
  requeue(job)
end

local function fail_for_room(job, needs, why)
  conclude(job, 'failed', 'out_of_storage', string.format('its result needs %.0f bytes or more, %s', needs, why))
end
