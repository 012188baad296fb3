-- Ends an attempt: records the outcomes of the jobs that it still holds, and hands back those it did not run.
local token, express_ms = arg(), tonumber(arg())
local MOST_TRIES, MOST_MISSES = 3, 3
even_when_full()
local lease = account(token)

local function list_argument()
  local list = {}
  for n = 1, tonumber(arg()) do list[n] = arg() end
  return list
end

-- A job whose result has no room waits outside its queue, and takes no slot, until room_resume finds some.
local function park(job, needs)
  local _, most = room_for_results(job.owner)
  local dataset = job.datasets and call('HGET', P .. 'dataset:' .. job.owner .. ':' .. job.datasets, 'bytes')
  if needs + (dataset or 0) > most then
    return fail_for_room(job, needs, 'which is more than there could be room for; ask for less, or raise maxmemory or the quota')
  end
  forget_attempt(job)
  leave_attempt(job)
  call('HSET', job.key, 'needs', needs)
  call('HSETNX', job.key, 'parked', NOW)
  call('ZADD', P .. 'parked:' .. job.owner, call('HGET', job.key, 'parked'), job.id)
  call('ZADD', P .. 'parked', 0, job.owner)
end

-- Keeps what a job or its part found, and queues the parts that are left. When none is, the job itself is queued
-- again, to go on from there. `writes` is a time limit, progress, and then pairs of a stage and what was found for it.
local function divide(job, part, parts, writes, micros)
  local bytes, stages = 0, job.stages or ''
  for at = 3, #writes, 2 do
    call('RPUSH', P .. 'found:' .. job.id .. ':' .. writes[at], writes[at + 1])
    if not string.find(stages, writes[at], 1, true) then stages = stages .. ' ' .. writes[at] end
    bytes = bytes + #writes[at + 1]
  end
  local done = writes[2] + (part and call('HGET', job.key, 'done') or 0)
  local progress = math.max(math.min(done, 0.999), tonumber(call('HGET', job.key, 'progress') or 0))
  call('HSET', job.key, 'stages', stages, 'done', done, 'progress', progress)
  for _, tasks in ipairs(parts) do
    local id = string.format('%s.%09d', job.id, call('HINCRBY', job.key, 'parts_made', 1))
    call('HSET', key_of(id), unpack(named{parent = job.id, tasks = tasks, owner = job.owner, tool = job.tool, queue = 'long',
      place = job.place, created = job.created, priority = job.priority, batch = job.batch}))
    call('SADD', P .. 'parts:' .. job.id, id)
    enqueue(load(id))
    bytes = bytes + #tasks + JOB_BYTES
  end
  if part then
    bytes = bytes - call('HSTRLEN', part.key, 'tasks') - JOB_BYTES
    call('DEL', part.key)
    call('SREM', P .. 'parts:' .. job.id, part.id)
    part_ended(job.id)
    count('totals', 'parts', 1)
  else
    call('HDEL', job.key, 'token')
    call('HSET', job.key, 'limit', writes[1], 'ran', math.floor(micros / 1000), 'ticked', NOW)
    call('ZADD', P .. 'paused', NOW, job.id)
  end
  call('HINCRBY', job.key, 'bytes', bytes)
  call('HINCRBY', job.key, 'parts_bytes', bytes)
  charge(job.owner, bytes)
  if call('EXISTS', P .. 'parts:' .. job.id) == 0 then enqueue(load(job.id)) end
end

-- Reads one outcome from the arguments, and records it if `job` still belongs to the attempt. Says whether it did.
local function record(job)
  local code, message, bucket, micros, size, kept = arg(), arg(), arg(), tonumber(arg()), arg(), tonumber(arg())
  local chunks = list_argument()
  local writes = list_argument()
  local part = job and job.parent and job
  if not job or (part and not within_time(part, lease)) then return false end
  job = part and load(job.parent) or job
  local grows = code == 'divided' or (#chunks > 0 and footprint(kept) + JOB_BYTES > job.bytes)
  if code == 'out_of_storage' or (grows and footprint(kept) > room_for_results(job.owner)) then
    local bytes = job.bytes
    if part then drop_parts(job) end
    park(job, (code == 'out_of_storage' and kept or footprint(kept)) + bytes - job.bytes)
    return true
  elseif code == 'divided' then
    divide(job, part, chunks, writes, micros)
    return true
  elseif code == 'stale' then -- another release split it, in a way that this one does not
    drop_parts(job)
    hand_back(job)
    return true
  end
  count('totals', 'solve_bucket ' .. bucket .. ' ' .. job.tool, 1)
  count('totals', 'solve_micros all ' .. job.tool, micros)
  if code ~= '' then
    conclude(job, 'failed', code, message)
    return true
  end
  conclude(job, 'succeeded', nil, nil, kept)
  local fields = {'size', size, 'chunks', math.max(#chunks, job.staged)}
  for n, chunk in ipairs(chunks) do
    fields[#fields + 1] = string.format('out:%d', n - 1)
    fields[#fields + 1] = chunk
  end
  bulk('HSET', job.key, fields)
  return true
end

-- A job that had to make way may be tried again. A lane whose jobs keep proving too long leaves the express queue.
local function missed(job)
  hand_back(job)
  if NOW - lease.began < express_ms and tonumber(job.tries) < MOST_TRIES then call('ZADD', P .. 'retry', NOW, job.id) end
  if job.tries == '1' and call('EXISTS', lane_key('express', job.owner, lease.lane)) == 1
    and call('HINCRBY', P .. 'notes:long:' .. job.owner, lease.lane, 1) >= MOST_MISSES then
    leave_lane('express', job.owner, lease.lane)
  end
end

local recorded = 0
while more() do
  if record(held(arg(), token)) then recorded = recorded + 1 end
end
end_lease(token, lease.queue == 'express' and missed or hand_back)
if POOL_OF[lease.queue or 'short'] == 'long' then queue_paused_jobs() end
return recorded
