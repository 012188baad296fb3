-- A job's changes of state: queued, running, and then succeeded, failed or cancelled.

-- _flush.lua acts on these when the script ends, so that many jobs cost few commands.
local became_final = {}
local small_results = {} -- by job id
local changed_batches = {}
local index_changes = {} -- by index and job id: the job's sequence number, or false to take it out

local function change_index(job, status, sequence)
  local key = index_key(job.owner, status, job.tool)
  index_changes[key] = index_changes[key] or {}
  index_changes[key][job.id] = sequence
end

-- The time for which a job is queued again does not count as running time.
local function track_waiting(job, new_status)
  if new_status == 'queued' then
    job.requeued = NOW
    call('HSET', job.key, 'requeued', NOW)
  elseif job.requeued then
    job.idle = call('HINCRBY', job.key, 'idle', digits(NOW - job.requeued))
    job.requeued = nil
    call('HDEL', job.key, 'requeued')
  end
end

-- `fields` are written with it.
local function set_status(job, status, fields)
  track_waiting(job, status)
  change_index(job, job.status, false)
  change_index(job, status, job.place)
  call('HSET', job.key, 'status', status, unpack(named(fields or {})))

  count('counts', job.status .. ' ' .. job.tool, -1)
  count('counts', status .. ' ' .. job.tool, 1)
  if job.batch then
    count('batch:' .. job.batch, job.status, -1)
    count('batch:' .. job.batch, status, 1)
    changed_batches[job.batch] = true
  end
  job.status = status
end

-- What a new job counts for against a quota. One with a webhook sets aside the memory for its delivery.
local function job_bytes(text_length, webhook)
  if not webhook then return JOB_BYTES + footprint(text_length) end
  return JOB_BYTES + footprint(text_length + #webhook) + DELIVERY_BYTES
end

-- `fields` has at least its owner, tool, queue and bytes.
local function create_job(id, fields)
  fields.place = call('INCR', PREFIX .. 'sequence')
  fields.status = 'queued'
  fields.created = NOW
  write(job_key(id), fields)
  remember_request(job_key(id), id)

  charge(fields.owner, fields.bytes)
  call('ZADD', index_key(fields.owner, 'queued', fields.tool), fields.place, id)
  count('counts', 'queued ' .. fields.tool, 1)
  enqueue(load_job(id))
end

local function add_job_bytes(job, bytes)
  job.bytes = call('HINCRBY', job.key, 'bytes', digits(bytes + 0)) -- adding 0 turns -0 into 0
  charge(job.owner, bytes)
end

-- A large result is written in chunks before its job ends. This deletes those of an attempt that did not succeed.
local function delete_staged_result(job)
  if job.staged == 0 then return end
  local freed = 0
  for number = 0, job.staged - 1 do
    local field = result_chunk_field(number)
    freed = freed + footprint(call('HSTRLEN', job.key, field))
    call('HDEL', job.key, field)
  end
  call('HDEL', job.key, 'staged')
  job.staged = 0
  add_job_bytes(job, -freed)
end

local function parts_key(job_id)
  return PREFIX .. 'parts:' .. job_id
end

local function partial_sums_key(job_id, stage)
  return PREFIX .. 'found:' .. job_id .. ':' .. stage
end

-- Deletes a split job's parts and their sums. An attempt on one of them finds its token gone.
local function delete_parts(job)
  if not job.stages then return end
  for _, id in ipairs(call('SMEMBERS', parts_key(job.id))) do
    local part = load_job(id)
    dequeue(part)
    call('DEL', part.key)
  end
  for _, stage in ipairs(words(job.stages)) do call('UNLINK', partial_sums_key(job.id, stage)) end
  call('DEL', parts_key(job.id))
  call('ZREM', PREFIX .. 'paused', job.id)

  local freed = read_number(job.key, 'parts_bytes')
  call('HDEL', job.key, 'stages', 'parts_bytes', 'parts_running')
  job.stages = nil
  add_job_bytes(job, -freed)
end

-- An owner's jobs whose results found no free memory.
local function storage_wait_key(owner)
  return PREFIX .. 'parked:' .. owner
end

local function announce_finished_job(job, ending)
  create_delivery{
    owner = job.owner,
    hook = job.webhook,
    type = 'job.finished',
    subject = 'job:' .. job.id,
    facts = {
      tool = job.tool,
      version = call('HGET', job.key, 'version'),
      status = ending.status,
      error = ending.error,
      message = ending.message,
      batch = job.batch,
      custom_id = job.custom_id,
    },
  }
end

-- The only way into a final state.
-- `ending` has the `status`, and either an `error` with its `message` or the stored `result_bytes`, or neither.
local function finish_job(job, ending)
  call('HDEL', job.key, 'input', 'token', 'needs', 'webhook')
  if job.needs then
    call('ZREM', storage_wait_key(job.owner), job.id)
  elseif not job.token then
    dequeue(job)
  end
  delete_parts(job)
  if not ending.result_bytes then delete_staged_result(job) end

  local text_length = #(job.custom_id or '') + #(ending.message or '') + (ending.result_bytes or 0)
  local bytes = job_bytes(text_length + (job.labels_bytes or 0))
  charge(job.owner, bytes - job.bytes)
  set_status(job, ending.status, {finished = NOW, bytes = bytes, error = ending.error, message = ending.message})

  if not job.batch then -- a batch keeps its jobs, and their data sets, until it is finished
    call('ZADD', PREFIX .. 'finished', NOW, 'job:' .. job.id)
    count_dataset_users(job.owner, job.datasets, -1)
  end
  count('totals', 'finished ' .. ending.status .. ' ' .. job.tool, 1)
  append(became_final, job.id)
  if job.webhook then announce_finished_job(job, ending) end
end

local function fail_job(job, code, message)
  finish_job(job, {status = 'failed', error = code, message = message})
end

local function fail_for_storage(job, needed_bytes, why)
  fail_job(job, 'out_of_storage', 'its result needs ' .. digits(needed_bytes) .. ' bytes or more, ' .. why)
end
