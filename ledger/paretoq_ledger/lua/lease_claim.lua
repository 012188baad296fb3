-- Starts an attempt on the job that is next in the slot's queues, or on up to `most_jobs` short ones of a batch.
-- The same token gives the same jobs again.
-- args: token, worker, queues, most_jobs, lease_ms
local token = args.token
local queues = args.queues
local pool = POOL_OF[queues[1]]
local is_express = queues[1] == 'express'

local function first_of_lower_priority(owner, score)
  local next_step = (math.floor(score / PRIORITY_STEP) + 1) * PRIORITY_STEP
  return next_in_line(queues, owner, next_step)
end

-- An owner's highest priority goes first. Once it has for a while, one claim in ten goes to each lower one in turn.
local function next_subqueue(owner)
  local PATIENCE_MS = 10000
  local ONE_CLAIM_IN = 10
  local first = next_in_line(queues, owner)
  if is_express then return first end

  local notes_key = scheduling_notes_key(pool, owner)
  local lower = first_of_lower_priority(owner, first.score)
  if not lower then
    call('HDEL', notes_key, 'since', 'turns', 'last')
    return first
  end

  call('HSETNX', notes_key, 'since', NOW)
  local claims = call('HINCRBY', notes_key, 'turns', 1)
  local notes = read(notes_key, {'since', 'last'})
  if claims % ONE_CLAIM_IN > 0 or NOW - notes.since < PATIENCE_MS then return first end

  if notes.last then lower = first_of_lower_priority(owner, math.max(notes.last, first.score)) or lower end
  call('HSET', notes_key, 'last', lower.score)
  return lower
end

-- A frontier's scheduled run passes other owners' jobs, but never twice in a row.
local function scheduled_job_id()
  if pool ~= 'long' then return nil end
  local was_last_scheduled = call('DEL', PREFIX .. 'due_went') == 1
  if was_last_scheduled then return nil end

  local id = call('ZRANGE', PREFIX .. 'due', 0, 0)[1]
  local job = id and load_job(id)
  if not job or (is_express and job.tries) then return nil end
  call('SET', PREFIX .. 'due_went', 1, 'EX', 60)
  return id
end

-- The `ids` that may go next, with some to `spare`. If they come from a sub-queue, also that and its `owner`.
local function next_candidates(spare)
  local scheduled = scheduled_job_id()
  if scheduled then return {ids = {scheduled}} end

  local owner = next_in_line(queues)
  if not owner and is_express then return {ids = call('ZRANGE', PREFIX .. 'retry', 0, spare)} end
  if not owner then return {ids = {}} end

  local subqueue = next_subqueue(owner.name)
  local wanted = 1
  if subqueue.queue == 'batch' then wanted = args.most_jobs end

  -- After one job of a sub-queue proved too long, an express slot tries the newest, which someone may be waiting for.
  local command = 'ZRANGE'
  if is_express and call('HEXISTS', scheduling_notes_key(pool, owner.name), subqueue.name) == 1 then
    command = 'ZREVRANGE'
  end
  local ids = call(command, subqueue_key(subqueue.queue, owner.name, subqueue.name), 0, wanted + spare - 1)
  return {ids = ids, owner = owner.name, subqueue = subqueue}
end

local function start_split_job(job)
  local whole = whole_job(job)
  call('HSET', job.key, 'token', token)
  if job.parent then call('HINCRBY', whole.key, 'parts_running', 1) end
  call('ZREM', PREFIX .. 'paused', whole.id)
  if whole.status == 'queued' then set_status(whole, 'running') end
end

local function start_job(job)
  if is_express then call('HINCRBY', job.key, 'tries', 1) end
  if is_isolated(job) then call('HSET', ISOLATED_KEY, args.worker, token) end
  if is_split(job) then return start_split_job(job) end

  local attempts = (job.attempts or 0) + 1
  local is_first_attempt = attempts == 1
  set_status(job, 'running', {token = token, attempts = attempts, started = is_first_attempt and NOW})
  if is_first_attempt and job.idle then call('HDEL', job.key, 'idle') end
end

-- A Redis that evicts keys can lose a job's record. Its id must not block those behind it.
local function forget_evicted(id, candidates)
  for _, key in ipairs({'waiting:short', 'waiting:batch', 'waiting:long', 'waiting:parts', 'retry'}) do
    call('ZREM', PREFIX .. key, id)
  end
  local subqueue = candidates.subqueue
  if subqueue then leave_subqueue(subqueue.queue, candidates.owner, subqueue.name, {id}) end
end

-- A job that has ever crashed runs alone, and a worker that has an isolated job passes over any other.
local function start_next_jobs()
  local runs_isolated_job = call('HEXISTS', ISOLATED_KEY, args.worker) == 1
  local candidates = next_candidates(runs_isolated_job and 199 or 1)

  local started = {}
  for _, id in ipairs(candidates.ids) do
    local job = load_job(id)
    if not job then
      forget_evicted(id, candidates)
    elseif not (runs_isolated_job and is_isolated(job)) then
      local has_crashed = job.counted_crashes + job.shared_crashes > 0
      if has_crashed and #started > 0 then break end
      start_job(job)
      append(started, job)
      if has_crashed or job.queue ~= 'batch' or #started == args.most_jobs then break end
    end
  end

  -- A claim costs a little at once, so that slots that come free together go to different owners.
  -- A sub-queue with nothing for this worker costs more, so that the next claim looks elsewhere.
  local cost_ms = #started > 0 and 1 or 1000
  if candidates.subqueue then add_time_spent(pool, candidates.owner, candidates.subqueue.name, cost_ms) end
  return started
end

-- Returns the ids of the lease's jobs.
local function create_lease()
  allow_writes_when_full()
  local jobs = start_next_jobs()
  local ids = {}
  for _, job in ipairs(jobs) do append(ids, job.id) end
  if #ids == 0 then return ids end

  local first = jobs[1]
  dequeue(first, ids)
  write(lease_key(token), {
    worker = args.worker,
    jobs = table.concat(ids, ' '),
    owner = first.owner,
    lane = subqueue_of(first),
    queue = is_express and 'express' or first.queue,
    began = NOW,
    heard = NOW,
  })
  call('ZADD', PREFIX .. 'leases', NOW + args.lease_ms, token)
  if not is_express then
    for _, queue in ipairs(queues) do publish_missing_messages(queue) end
  end
  return ids
end

-- Two for each long slot, less the job's other parts. That keeps all busy, and each part as large as it can be.
local function parts_wanted(job)
  local slots = 0
  for _, worker in ipairs(live_workers()) do
    if serves(worker, 'long') then slots = slots + string.match(worker, '"slots": (%d+)') end
  end
  local other_parts = 0
  if job.parent then other_parts = call('SCARD', parts_key(job.parent)) - 1 end
  return 2 * math.max(slots, 1) - other_parts
end

local CLAIMED_FIELDS = {
  'token', 'owner', 'tool', 'version', 'queue', 'limit', 'input', 'parent', 'tasks', 'stages', 'ran', 'frontier', 'trigger',
}

local ids = words(call('HGET', lease_key(token), 'jobs'))
if #ids == 0 then ids = create_lease() end

local claimed = {}
for _, id in ipairs(ids) do
  local job = read(job_or_part_key(id), CLAIMED_FIELDS)
  if job.token == token then
    job.id = id
    job.token = nil
    if job.frontier then job.input = job.frontier .. ' ' .. job.trigger end -- as recomputations.py reads it
    if job.parent then
      local whole = read(job_key(job.parent), {'version', 'stages'})
      job.version = whole.version
      job.stages = whole.stages
    end
    if pool == 'long' then job.parts_wanted = parts_wanted(job) end
    append(claimed, named(job))
  end
end
return claimed
