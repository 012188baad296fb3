-- The changes of state that scripts are made of.
local SHOWN = {'owner', 'tool', 'version', 'status', 'progress', 'attempts', 'created', 'started', 'finished',
  'error', 'message', 'size', 'chunks', 'batch', 'custom_id', 'needs', 'queue', 'priority', 'due', 'stages',
  'idle', 'frontier'}
local LOADED = {'owner', 'tool', 'status', 'queue', 'place', 'created', 'priority', 'token', 'batch', 'datasets', 'strikes',
  'pardons', 'bytes', 'custom_id', 'needs', 'staged', 'due', 'tries', 'stages', 'parent', 'webhook', 'idle'}
local became_final, batches_touched = {}, {}

-- A part of a job has the id "<job>.<number>". It is queued and leased as a job is, but has no status, and no route
-- can name it.
local function key_of(id)
  return P .. (string.find(id, '.', 1, true) and 'part:' or 'job:') .. id
end

local function load(id)
  local key = key_of(id)
  local job = read(key, LOADED)
  if not job.owner then return nil end
  job.id, job.key = id, key
  job.strikes, job.pardons = tonumber(job.strikes or 0), tonumber(job.pardons or 0)
  job.bytes, job.staged = tonumber(job.bytes or 0), tonumber(job.staged or 0)
  return job
end

local live_workers
local function is_served(queue)
  live_workers = live_workers or table.concat(call('ZRANGEBYSCORE', P .. 'workers', NOW, '+inf'))
  return string.find(live_workers, '"' .. queue .. '"', 1, true)
end

local function waiting_for(job)
  if job.needs then return 'storage' end
  if not is_served(job.queue) then return 'worker' end
  job.ahead = call('ZRANK', lane_key(job.queue, job.owner, lane_of(job)), job.id)
  return job.ahead and job.ahead > 0 and 'earlier_jobs' or 'slot'
end

local function show(id, with_result)
  local job = read(P .. 'job:' .. id, SHOWN)
  job.id, job.result = id, with_result and job.chunks == '1' and call('HGET', P .. 'job:' .. id, 'out:0')
  job.waiting_for = job.status == 'queued' and waiting_for(job)
  local idle = tonumber(job.idle or 0)
  job.ran_ms = job.started and (job.finished or NOW) - job.started - idle - (idle < 0 and NOW or 0)
  return named(job)
end

local function index(owner, status, tool)
  return P .. 'index:' .. owner .. ':' .. status .. ':' .. tool
end

-- By index and id: a place, or false to leave it. Written together when the script ends, as counters are.
local relisted = {}
local function relist(job, status, place)
  local key = index(job.owner, status, job.tool)
  relisted[key] = relisted[key] or {}
  relisted[key][job.id] = place
end

-- A job's `idle` is the time for which it was queued again after it started. Meanwhile it is that less the time now.
local function move(job, status, ...)
  if status == 'queued' or tonumber(job.idle or 0) < 0 then
    job.idle = call('HINCRBY', job.key, 'idle', string.format('%.0f', status == 'queued' and -NOW or NOW))
  end
  relist(job, job.status, false)
  relist(job, status, job.place)
  call('HSET', job.key, 'status', status, ...)
  count('counts', job.status .. ' ' .. job.tool, -1)
  count('counts', status .. ' ' .. job.tool, 1)
  if job.batch then
    count('batch:' .. job.batch, job.status, -1)
    count('batch:' .. job.batch, status, 1)
    batches_touched[job.batch] = true
  end
  job.status = status
end

local function missing_dataset(owner, ids)
  for _, id in ipairs(words(ids)) do
    if call('HEXISTS', P .. 'dataset:' .. owner .. ':' .. id, 'outline') == 0 then return id end
  end
end

local function use_datasets(owner, ids, by)
  for _, id in ipairs(words(ids)) do
    call('HINCRBY', P .. 'dataset:' .. owner .. ':' .. id, 'users', by)
    call('ZADD', P .. 'datasets', NOW, owner .. ':' .. id)
  end
end

local function delete_dataset(name)
  charge(string.match(name, '^[^:]*'), -(call('HGET', P .. 'dataset:' .. name, 'bytes') or 0))
  call('UNLINK', P .. 'dataset:' .. name)
  call('ZREM', P .. 'datasets', name)
  call('ZREM', P .. 'uploads', name)
end

-- The verdict on a request whose idempotency key is known, with the id that it made. nil if the key is new.
local function replay(key, fingerprint)
  local before = key ~= '' and call('GET', P .. key)
  if not before then return nil end
  local known, id = unpack(words(before))
  if known == fingerprint then return 'replayed', id end
  return 'mismatch'
end

-- A job with a webhook holds the room for its delivery.
local function job_bytes(length, webhook)
  return JOB_BYTES + footprint(length + #webhook) + (webhook ~= '' and DELIVERY_BYTES or 0)
end

local function create(id, owner, tool, queue, bytes, ...)
  local place = call('INCR', P .. 'sequence')
  charge(owner, bytes)
  call('HSET', P .. 'job:' .. id, 'owner', owner, 'tool', tool, 'queue', queue, 'place', place, 'status', 'queued',
    'created', NOW, 'bytes', bytes, ...)
  call('ZADD', index(owner, 'queued', tool), place, id)
  count('counts', 'queued ' .. tool, 1)
  enqueue(load(id))
end

-- A large result is written ahead of the step that ends its job. These are the chunks of an attempt that did not end so.
local function drop_staged(job)
  if job.staged == 0 then return end
  local freed = 0
  for n = 0, job.staged - 1 do
    local field = string.format('out:%d', n)
    freed = freed + footprint(call('HSTRLEN', job.key, field))
    call('HDEL', job.key, field)
  end
  call('HDEL', job.key, 'staged')
  job.staged, job.bytes = 0, call('HINCRBY', job.key, 'bytes', -freed)
  charge(job.owner, -freed)
end

-- Takes away a split job's parts and all that they found. An attempt on one finds its token gone.
local function drop_parts(job)
  if not job.stages then return end
  for _, id in ipairs(call('SMEMBERS', P .. 'parts:' .. job.id)) do
    dequeue(load(id))
    call('DEL', key_of(id))
  end
  for _, stage in ipairs(words(job.stages)) do call('UNLINK', P .. 'found:' .. job.id .. ':' .. stage) end
  local freed = tonumber(call('HGET', job.key, 'parts_bytes') or 0)
  call('DEL', P .. 'parts:' .. job.id)
  call('ZREM', P .. 'paused', job.id)
  call('HDEL', job.key, 'stages', 'parts_bytes', 'parts_running')
  job.stages, job.bytes = nil, call('HINCRBY', job.key, 'bytes', -freed)
  charge(job.owner, -freed)
end

-- The only way into a final state. `kept` is the stored size of its result.
local function conclude(job, status, code, message, kept)
  call('HDEL', job.key, 'input', 'token', 'needs', 'webhook')
  if job.needs then call('ZREM', P .. 'parked:' .. job.owner, job.id) elseif not job.token then dequeue(job) end
  drop_parts(job)
  if not kept then drop_staged(job) end
  local bytes = JOB_BYTES + footprint(#(job.custom_id or '') + #(message or '') + (kept or 0))
  charge(job.owner, bytes - job.bytes)
  move(job, status, 'finished', NOW, 'bytes', bytes)
  if code then call('HSET', job.key, 'error', code, 'message', message) end
  if not job.batch then -- a batch keeps its jobs, and their data sets, until it is finished
    call('ZADD', P .. 'finished', NOW, 'job:' .. job.id)
    use_datasets(job.owner, job.datasets, -1)
  end
  count('totals', 'finished ' .. status .. ' ' .. job.tool, 1)
  became_final[#became_final + 1] = job.id
  if job.webhook then
    emit(job.owner, job.webhook, 'job.finished', 'job:' .. job.id, {tool = job.tool, version = call('HGET', job.key, 'version'),
      status = status, error = code, message = message, batch = job.batch, custom_id = job.custom_id})
  end
end

local function cancel(job)
  if job.status == 'queued' or job.status == 'running' then conclude(job, 'cancelled') end
end

-- Runs after every script: writes the counters, closes batches that are done, and wakes whoever waits.
local function settle()
  close_empty_lanes()
  for key, places in pairs(relisted) do
    local added, removed = {}, {}
    for id, place in pairs(places) do
      if place then
        added[#added + 1] = place
        added[#added + 1] = id
      else
        removed[#removed + 1] = id
      end
    end
    bulk('ZREM', key, removed)
    bulk('ZADD', key, added)
  end
  for key, fields in pairs(increments) do
    for field, by in pairs(fields) do
      if by ~= 0 then call('HINCRBY', P .. key, field, string.format('%.0f', by)) end
    end
  end
  for id in pairs(batches_touched) do
    local queued, running, owner, datasets = unpack(call('HMGET', P .. 'batch:' .. id, 'queued', 'running', 'owner', 'datasets'))
    if tonumber(queued) + tonumber(running or 0) == 0 then
      call('HSET', P .. 'batch:' .. id, 'status', 'finished', 'finished', NOW)
      call('ZADD', P .. 'finished', NOW, 'batch:' .. id)
      use_datasets(owner, datasets, -1)
      became_final[#became_final + 1] = id
      local hook = call('HGET', P .. 'batch:' .. id, 'webhook')
      if hook then
        emit(owner, hook, 'batch.finished', 'batch:' .. id, read(P .. 'batch:' .. id, {'total', 'succeeded', 'failed', 'cancelled'}))
        call('HDEL', P .. 'batch:' .. id, 'webhook')
      end
    end
  end
  -- All is written by now, so a user who may not publish must still get the reply.
  if #became_final > 0 then redis.pcall('PUBLISH', P .. 'finished', table.concat(became_final, ' ')) end
end
