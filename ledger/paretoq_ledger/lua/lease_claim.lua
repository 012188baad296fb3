-- Starts an attempt on the jobs whose turn it is, in the queues that the slot serves. A job that was ever lost goes alone.
local token, worker, queues, chunk, lease_ms = arg(), arg(), words(arg()), tonumber(arg()), tonumber(arg())
local pool, express = POOL_OF[queues[1]], queues[1] == 'express'
local PASSED_OVER_MS, PASSED_OVER_TURNS = 10000, 10

-- An owner's highest priority goes first. Once it has for a while, one turn in ten goes to each lower one in turn.
local function lane_in_turn(owner)
  local function below(score) return next_turn(queues, owner, (math.floor(score / BAND) + 1) * BAND) end
  local first, notes = next_turn(queues, owner), P .. 'notes:' .. pool .. ':' .. owner
  local lower = not express and below(first.score)
  if not lower then
    if not express then call('HDEL', notes, 'since', 'turns', 'last') end
    return first
  end
  call('HSETNX', notes, 'since', NOW)
  local turns, since, last = call('HINCRBY', notes, 'turns', 1), unpack(call('HMGET', notes, 'since', 'last'))
  if turns % PASSED_OVER_TURNS > 0 or NOW - since < PASSED_OVER_MS then return first end
  lower = last and below(math.max(last, first.score)) or lower
  call('HSET', notes, 'last', lower.score)
  return lower
end

-- The ids that may go next. A due recomputation passes other owners, but never twice in a row.
local function in_turn(most)
  if pool == 'long' and call('DEL', P .. 'due_went') == 0 then
    local job = call('ZRANGE', P .. 'due', 0, 0)[1]
    job = job and load(job)
    if job and not (express and job.tries) then
      call('SET', P .. 'due_went', 1, 'EX', 60)
      return {job.id}
    end
  end
  local owner = next_turn(queues)
  if not owner then return express and call('ZRANGE', P .. 'retry', 0, most - 1) or {} end
  local lane = lane_in_turn(owner.member)
  -- After a job of this lane proved too long for it, an express slot tries the newest, which someone may be waiting for.
  local missed = express and call('HEXISTS', P .. 'notes:long:' .. owner.member, lane.member) == 1
  local last = (lane.queue == 'batch' and chunk or 1) + most - 2
  return call(missed and 'ZREVRANGE' or 'ZRANGE', lane_key(lane.queue, owner.member, lane.member), 0, last), lane, owner.member
end

local function begin(job)
  if express then call('HINCRBY', job.key, 'tries', 1) end
  if not (job.parent or job.stages) then
    move(job, 'running', 'token', token)
    if call('HINCRBY', job.key, 'attempts', 1) == 1 then
      call('HSET', job.key, 'started', NOW)
      if job.idle then call('HDEL', job.key, 'idle') end
    end
    return
  end
  local whole = job.parent and load(job.parent) or job
  call('HSET', job.key, 'token', token)
  if job.parent then call('HINCRBY', whole.key, 'parts_running', 1) end
  call('ZREM', P .. 'paused', whole.id)
  if whole.status == 'queued' then move(whole, 'running') end
end

local function take()
  local has_suspect, taken = call('HEXISTS', P .. 'suspects', worker) == 1, {}
  local ids, lane, owner = in_turn(has_suspect and 200 or 2)
  for _, id in ipairs(ids) do
    local job = load(id)
    local alone, suspect = job and job.strikes + job.pardons > 0, job and job.pardons >= MAX_PARDONS
    if not job then -- evicted by a Redis that should not evict; it must not block those behind it
      for _, key in ipairs({'waiting:short', 'waiting:batch', 'waiting:long', 'waiting:parts', 'retry'}) do call('ZREM', P .. key, id) end
      if lane then leave_lane(lane.queue, owner, lane.member, {id}) end
    elseif not (suspect and has_suspect) then
      if alone and #taken > 0 then break end
      begin(job)
      taken[#taken + 1] = job
      if suspect then call('HSET', P .. 'suspects', worker, token) end
      if alone or job.queue ~= 'batch' or #taken == chunk then break end
    end
  end
  -- A claim costs a little at once, so that slots that come free together go to different owners.
  if lane then spend(pool, owner, lane.member, #taken > 0 and 1 or 1000) end
  return taken
end

-- Two for each long slot: enough to keep all busy, and each as large as can be, for a slot of many threads.
local function parts_wanted()
  local slots = 0
  for _, each in ipairs(call('ZRANGEBYSCORE', P .. 'workers', NOW, '+inf')) do
    slots = slots + (string.find(each, '"long"', 1, true) and string.match(each, '"slots": (%d+)') or 0)
  end
  return 2 * math.max(slots, 1)
end

local ids = words(call('HGET', P .. 'lease:' .. token, 'jobs'))
if #ids == 0 then
  even_when_full()
  local taken = take()
  if #taken == 0 then return {} end
  for at, job in ipairs(taken) do ids[at] = job.id end
  dequeue(taken[1], ids)
  call('HSET', P .. 'lease:' .. token, 'worker', worker, 'jobs', table.concat(ids, ' '), 'owner', taken[1].owner,
    'lane', lane_of(taken[1]), 'queue', express and 'express' or taken[1].queue, 'began', NOW, 'heard', NOW)
  call('ZADD', P .. 'leases', NOW + lease_ms, token)
  for _, queue in ipairs(express and {} or queues) do issue_tickets(queue) end
end
local claimed = {}
for _, id in ipairs(ids) do
  local job = read(key_of(id), {'token', 'owner', 'tool', 'version', 'queue', 'limit', 'input', 'parent', 'tasks', 'stages', 'ran',
    'frontier', 'trigger'})
  if job.token == token then
    job.id, job.token = id, nil
    if job.frontier then job.input = job.frontier .. ' ' .. job.trigger end
    if job.parent then job.version, job.stages = unpack(call('HMGET', key_of(job.parent), 'version', 'stages')) end
    job.room = pool == 'long' and parts_wanted() - (job.parent and call('SCARD', P .. 'parts:' .. job.parent) - 1 or 0)
    claimed[#claimed + 1] = named(job)
  end
end
return claimed
