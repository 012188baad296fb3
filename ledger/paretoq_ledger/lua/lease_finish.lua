-- Ends an attempt. It records the outcomes of the jobs that it still holds, and hands back those that have none.
-- The reply is how many were recorded.
-- args: token, express_ms, outcomes (as `Outcome.as_argument` in leases.py gives them)
allow_writes_when_full()
local lease = charge_lease_time(args.token)

-- A job whose result finds no free memory waits outside its queue, and takes no slot. See storage_wait_end.lua.
local function wait_for_storage(job, needed_bytes)
  local most_ever_free = math.min(limits().memory_for_results, quota_for_results())
  local dataset_bytes = 0
  if job.datasets then dataset_bytes = read_number(dataset_key(job.owner .. ':' .. job.datasets), 'bytes') end
  if needed_bytes + dataset_bytes > most_ever_free then
    local why = 'which is more than there could be room for; ask for less, or raise maxmemory or the quota'
    return fail_for_storage(job, needed_bytes, why)
  end

  uncount_attempt(job)
  leave_attempt(job)
  call('HSET', job.key, 'needs', needed_bytes)
  call('HSETNX', job.key, 'parked', NOW)
  local first_wait = call('HGET', job.key, 'parked')
  call('ZADD', storage_wait_key(job.owner), first_wait, job.id)
  call('ZADD', PREFIX .. 'parked', 0, job.owner)
end

-- Each of these three returns the bytes that it added to Redis.
local function store_partial_sums(job, sums_by_stage)
  local stages = job.stages or ''
  local bytes = 0
  for stage, sums_argument in pairs(sums_by_stage) do
    local sums = bytes_of(sums_argument)
    call('RPUSH', partial_sums_key(job.id, stage), sums)
    if not string.find(stages, stage, 1, true) then stages = stages .. ' ' .. stage end
    bytes = bytes + #sums
  end
  call('HSET', job.key, 'stages', stages)
  return bytes
end

local function create_part(job, tasks)
  local id = string.format('%s.%09d', job.id, call('HINCRBY', job.key, 'parts_made', 1))
  write(job_or_part_key(id), {
    parent = job.id,
    tasks = tasks,
    owner = job.owner,
    tool = job.tool,
    queue = 'long',
    place = job.place,
    created = job.created,
    priority = job.priority,
    batch = job.batch,
  })
  call('SADD', parts_key(job.id), id)
  enqueue(load_job(id))
  return JOB_BYTES + #tasks
end

local function delete_finished_part(part)
  local bytes = JOB_BYTES + call('HSTRLEN', part.key, 'tasks')
  call('DEL', part.key)
  call('SREM', parts_key(part.parent), part.id)
  count_part_as_stopped(part.parent)
  count('totals', 'parts', 1)
  return -bytes
end

-- Keeps the sums of a job or of its part, and queues the parts that are left.
-- When none is left, the job itself is queued again, to go on from there.
local function record_split(job, part, outcome)
  local split = outcome.split
  local bytes = store_partial_sums(job, split.sums)

  local done = split.progress
  if part then done = done + read_number(job.key, 'done') end
  local shown_progress = math.max(math.min(done, 0.999), read_number(job.key, 'progress'))
  write(job.key, {done = done, progress = shown_progress})

  for _, tasks in ipairs(split.parts) do bytes = bytes + create_part(job, bytes_of(tasks)) end
  if part then
    bytes = bytes + delete_finished_part(part)
  else
    call('HDEL', job.key, 'token')
    write(job.key, {limit = split.time_limit_s, ran = math.floor(outcome.micros / 1000), ticked = NOW})
    call('ZADD', PREFIX .. 'paused', NOW, job.id)
  end

  call('HINCRBY', job.key, 'parts_bytes', digits(bytes))
  add_job_bytes(job, bytes)
  if not exists(parts_key(job.id)) then enqueue(load_job(job.id)) end
end

local MOST_ANNOUNCED_BYTES = 16384
local has_succeeded = {}

-- The chunks are left out if result_stage.lua has written them.
local function record_result(job, outcome)
  finish_job(job, {status = 'succeeded', result_bytes = outcome.stored_bytes})
  local fields = {'size', digits(outcome.json_bytes), 'chunks', math.max(#outcome.chunks, job.staged)}
  for at, chunk in ipairs(outcome.chunks) do
    append(fields, result_chunk_field(at - 1))
    append(fields, bytes_of(chunk))
  end
  bulk('HSET', job.key, fields)
  has_succeeded[job.id] = true
  local is_small = #outcome.chunks == 1 and outcome.stored_bytes <= MOST_ANNOUNCED_BYTES
  if is_small and not job.batch then small_results[job.id] = bytes_of(outcome.chunks[1]) end
end

-- The bytes that an outcome needs, if they are not free.
local function lacking_bytes(job, outcome)
  if outcome.code == 'out_of_storage' then return outcome.stored_bytes end
  local needed = footprint(outcome.stored_bytes)
  local is_larger_than_input = #outcome.chunks > 0 and JOB_BYTES + needed > job.bytes
  if (outcome.split or is_larger_than_input) and needed > free_bytes_for_results(job.owner) then return needed end
end

-- Says whether it was recorded.
local function record(outcome)
  local held = load_if_held(outcome.id, args.token)
  if not held then return false end
  local part = held.parent and held
  if part and not charge_part_time(part, lease) then return false end
  local job = whole_job(held)

  local lacking = lacking_bytes(job, outcome)
  if lacking then
    local bytes_with_parts = job.bytes
    if part then delete_parts(job) end
    wait_for_storage(job, lacking + bytes_with_parts - job.bytes)
  elseif outcome.split then
    record_split(job, part, outcome)
  elseif outcome.code == 'stale' then
    delete_parts(job)
    hand_back(job)
  else
    count('totals', 'solve_bucket ' .. outcome.histogram_bucket .. ' ' .. job.tool, 1)
    count('totals', 'solve_micros all ' .. job.tool, outcome.micros)
    if outcome.code == '' then
      record_result(job, outcome)
    else
      fail_job(job, outcome.code, bytes_of(outcome.message))
    end
  end
  return true
end

-- A job that had to give way early may get another express try.
-- A sub-queue whose jobs keep proving too long leaves the express queue.
local function hand_back_from_express(job)
  local MOST_TRIES = 3
  local MOST_MISSES = 3
  hand_back(job)
  local gave_way_early = NOW - lease.began < args.express_ms
  if gave_way_early and tonumber(job.tries) < MOST_TRIES then call('ZADD', PREFIX .. 'retry', NOW, job.id) end

  if job.tries ~= '1' or not exists(subqueue_key('express', job.owner, lease.subqueue)) then return end
  local misses = call('HINCRBY', scheduling_notes_key('long', job.owner), lease.subqueue, 1)
  if misses >= MOST_MISSES then leave_subqueue('express', job.owner, lease.subqueue) end
end

local recorded = 0
for _, outcome in ipairs(args.outcomes) do
  if record(outcome) then recorded = recorded + 1 end
end
end_lease(args.token, lease.queue == 'express' and hand_back_from_express or hand_back, has_succeeded)
if lease.queue and POOL_OF[lease.queue] == 'long' then show_paused_jobs_as_queued() end
return recorded
