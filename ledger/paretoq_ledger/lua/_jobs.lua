-- Reading a job's record: for a script to work on, and for a caller to see.
local LOADED_FIELDS = {
  'owner', 'tool', 'status', 'queue', 'place', 'created', 'priority', 'token', 'batch', 'datasets', 'strikes',
  'pardons', 'bytes', 'custom_id', 'needs', 'staged', 'due', 'tries', 'stages', 'parent', 'webhook', 'idle', 'requeued',
  'labels_bytes', 'attempts',
}
local SHOWN_FIELDS = {
  'owner', 'tool', 'version', 'status', 'progress', 'attempts', 'created', 'started', 'finished', 'error', 'message',
  'size', 'chunks', 'batch', 'custom_id', 'needs', 'queue', 'priority', 'due', 'stages', 'idle', 'requeued', 'frontier',
}

local function job_key(id)
  return PREFIX .. 'job:' .. id
end

local function batch_key(id)
  return PREFIX .. 'batch:' .. id
end

local function id_in_batch(batch_id, number)
  return string.format('%s-%d', batch_id, number)
end

local function result_chunk_field(number)
  return string.format('out:%d', number)
end

-- A part of a split job has the id "<job>.<number>". It is queued and leased as a job is.
-- But it has no status, and no route can name it.
local function job_or_part_key(id)
  if string.find(id, '.', 1, true) then return PREFIX .. 'part:' .. id end
  return job_key(id)
end

-- A job or a part, or nil.
local function load_job(id)
  local key = job_or_part_key(id)
  local job = read(key, LOADED_FIELDS)
  if not job.owner then return nil end
  job.id = id
  job.key = key
  job.counted_crashes = tonumber(job.strikes or 0)
  job.shared_crashes = tonumber(job.pardons or 0)
  job.bytes = tonumber(job.bytes or 0)
  job.staged = tonumber(job.staged or 0)
  return job
end

-- For a part, the job that it belongs to. For a job, itself.
local function whole_job(job)
  if job.parent then return load_job(job.parent) end
  return job
end

-- Each is JSON, with its `queues` and `slots`.
local live_workers_in_this_script
local function live_workers()
  live_workers_in_this_script = live_workers_in_this_script or call('ZRANGEBYSCORE', PREFIX .. 'workers', NOW, '+inf')
  return live_workers_in_this_script
end

local function serves(worker, queue)
  return string.find(worker, '"' .. queue .. '"', 1, true)
end

local function has_worker(queue)
  for _, worker in ipairs(live_workers()) do
    if serves(worker, queue) then return true end
  end
  return false
end

-- What a queued job waits for, and how many jobs of its sub-queue are ahead of it.
local function reason_for_waiting(job)
  if job.needs then return 'storage' end
  if not has_worker(job.queue) then return 'worker' end
  local ahead = call('ZRANK', subqueue_key(job.queue, job.owner, subqueue_of(job)), job.id)
  if ahead and ahead > 0 then return 'earlier_jobs', ahead end
  return 'slot', ahead
end

-- From its start until it ended, was queued again, or now, less its earlier waits.
local function running_time_ms(job)
  local until_ms = job.finished or job.requeued or NOW
  return until_ms - job.started - (job.idle or 0)
end

-- As jobs.py reads it.
local function show_job(id, with_result)
  local job = read(job_key(id), SHOWN_FIELDS)
  job.id = id
  if with_result and job.chunks == '1' then job.result = call('HGET', job_key(id), result_chunk_field(0)) end
  if job.status == 'queued' then job.waiting_for, job.ahead = reason_for_waiting(job) end
  if job.started then job.ran_ms = running_time_ms(job) end
  return named(job)
end

-- The reply to a submission: a refusal, or a verdict with the `id` of a job.
local function reply_with_job(verdict)
  if verdict.id then verdict.job = show_job(verdict.id) end
  return named(verdict)
end
