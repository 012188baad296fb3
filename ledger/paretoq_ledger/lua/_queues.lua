-- Fair scheduling. In each queue, the owner that has had the least worker time goes next.
-- An owner's jobs wait in sub-queues: one for each batch, and one for its single jobs, at each priority.
-- Within a priority, the sub-queue that has had the least time goes next.
-- A long job also waits in the queue `express`, until an express slot has tried it.

-- The same workers serve the queues of a pool, so time counts across them.
local POOLS = {short = {'short', 'batch'}, long = {'long', 'express'}}
local POOL_OF = {short = 'short', batch = 'short', long = 'long', express = 'long'}

-- A sub-queue's score is its time in ms, less this for each step of its priority.
local PRIORITY_STEP = 1e12
local SCHEDULED_PRIORITY = 1001

-- A job that has been split, or one of its parts.
local function is_split(job)
  return job.parent or job.stages
end

-- "<priority>:<name>". Those that tie go by name: single jobs, then their parts, then batches from the oldest.
local function subqueue_of(job)
  local name = 'jobs'
  if job.batch then
    name = 'z' .. job.created .. job.batch
  elseif is_split(job) then
    name = 'parts'
  end
  local priority = job.priority or 0
  if job.due then priority = SCHEDULED_PRIORITY end
  return priority .. ':' .. name
end

local function subqueue_key(queue, owner, subqueue)
  return PREFIX .. 'lane:' .. queue .. ':' .. owner .. ':' .. subqueue
end

-- The scores of a queue's owners or, given an owner, those of its sub-queues.
local function scores_key(queue, owner)
  if owner then return PREFIX .. 'turns:' .. queue .. ':' .. owner end
  return PREFIX .. 'turns:' .. queue
end

local function time_spent_key(pool)
  return PREFIX .. 'spent:' .. pool
end

local function scheduling_notes_key(pool, owner)
  return PREFIX .. 'notes:' .. pool .. ':' .. owner
end

-- The owner, or the sub-queue of one owner, with the lowest score in any of the queues. Scores under `least` are passed.
local function next_in_line(queues, owner, least)
  local best
  for _, queue in ipairs(queues) do
    local found = call('ZRANGEBYSCORE', scores_key(queue, owner), least or '-inf', '+inf', 'WITHSCORES', 'LIMIT', 0, 1)
    local score = found[2] and tonumber(found[2])
    if score and (not best or score < best.score) then best = {queue = queue, name = found[1], score = score} end
  end
  return best
end

-- A newcomer starts level with whoever is next, so idle time earns nothing. Time that it has had still counts.
local function add_owner(queue, owner)
  if call('ZSCORE', scores_key(queue), owner) then return end
  local pool = POOL_OF[queue]
  local spent = read_number(time_spent_key(pool), owner)
  local first = next_in_line(POOLS[pool])
  if first then spent = math.max(spent, first.score) end
  call('HSET', time_spent_key(pool), owner, spent)
  call('ZADD', scores_key(queue), spent, owner)
end

-- It starts level with the next one of the same priority. A batch's starts just behind that.
local function add_subqueue(queue, owner, subqueue)
  if call('ZSCORE', scores_key(queue, owner), subqueue) then return end
  local priority = string.match(subqueue, '^[^:]*')
  local score = -PRIORITY_STEP * priority
  local first = next_in_line(POOLS[POOL_OF[queue]], owner, score)
  if first and first.score < score + PRIORITY_STEP then score = first.score end
  if string.find(subqueue, ':z') then score = score + 1 end
  call('ZADD', scores_key(queue, owner), score, subqueue)
  add_owner(queue, owner)
end

-- Worker time counts only while somebody waits.
local function add_time_spent(pool, owner, subqueue, ms)
  if ms <= 0 or not exists(time_spent_key(pool)) then return end
  local spent = call('HINCRBY', time_spent_key(pool), owner, ms)
  for _, queue in ipairs(POOLS[pool]) do
    local waits_here = call('ZADD', scores_key(queue), 'XX', 'CH', spent, owner) == 1
    if waits_here then call('ZADD', scores_key(queue, owner), 'XX', 'INCR', ms, subqueue) end
  end
end

local function queues_of(job)
  if job.queue == 'long' and not job.tries and not is_split(job) then return POOLS.long end
  return {job.queue}
end

local function waiting_key(job)
  if is_split(job) then return PREFIX .. 'waiting:parts' end
  return PREFIX .. 'waiting:' .. job.queue
end

local function enqueue(job)
  local subqueue = subqueue_of(job)
  call('ZADD', waiting_key(job), job.place, job.id)
  for _, queue in ipairs(queues_of(job)) do
    call('ZADD', subqueue_key(queue, job.owner, subqueue), job.place, job.id)
    add_subqueue(queue, job.owner, subqueue)
  end
  if job.due then call('ZADD', PREFIX .. 'due', job.due, job.id) end
  publish_missing_messages(job.queue)
end

-- By key. _flush.lua removes those that are then empty.
local shortened_subqueues = {}

-- With no ids, all leave.
local function leave_subqueue(queue, owner, subqueue, ids)
  local key = subqueue_key(queue, owner, subqueue)
  if ids then
    bulk('ZREM', key, ids)
  else
    call('UNLINK', key)
  end
  shortened_subqueues[key] = {queue = queue, owner = owner, name = subqueue}
end

-- `ids` are jobs of one sub-queue that leave together, of which `job` is one.
local function dequeue(job, ids)
  ids = ids or {job.id}
  bulk('ZREM', waiting_key(job), ids)
  for _, queue in ipairs(queues_of(job)) do leave_subqueue(queue, job.owner, subqueue_of(job), ids) end
  if job.due then call('ZREM', PREFIX .. 'due', job.id) end
  if job.tries then call('ZREM', PREFIX .. 'retry', job.id) end
end

-- When nobody waits any more, all time spent is forgotten.
local function remove_subqueue(queue, owner, subqueue)
  if call('ZREM', scores_key(queue, owner), subqueue) == 0 then return end
  local pool = POOL_OF[queue]
  if queue == 'express' then call('HDEL', scheduling_notes_key(pool, owner), subqueue) end
  if exists(scores_key(queue, owner)) then return end

  call('ZREM', scores_key(queue), owner)
  local one, other = unpack(POOLS[pool])
  if not exists(scores_key(one), scores_key(other)) then call('DEL', time_spent_key(pool)) end
  if not exists(scores_key(one, owner), scores_key(other, owner)) then call('DEL', scheduling_notes_key(pool, owner)) end
end
