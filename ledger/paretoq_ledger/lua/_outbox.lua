-- An event is written, as one delivery for each receiver, by the script that makes the change. `hook` is
-- "<receiver> <url> <secret> <format>", and `facts` are further fields, from which events.py makes the body.
local function receiver_of(hook)
  return string.match(hook, '^%S+')
end

local function schedule_delivery(owner, receiver, id, at)
  local outbox = P .. 'outbox:' .. owner .. ':' .. receiver
  if at then call('ZADD', outbox, at, id) else call('ZREM', outbox, id) end
  for _, level in ipairs({{outbox, P .. 'outbox:' .. owner, receiver}, {P .. 'outbox:' .. owner, P .. 'outbox', owner}}) do
    local soonest = call('ZRANGE', level[1], 0, 0, 'WITHSCORES')[2]
    if soonest then call('ZADD', level[2], soonest, level[3]) else call('ZREM', level[2], level[3]) end
  end
end

local function end_delivery(owner, receiver, id, state)
  call('HSET', P .. 'delivery:' .. id, 'state', state, 'due', '')
  schedule_delivery(owner, receiver, id, nil)
  call('ZADD', P .. 'finished', NOW, 'delivery:' .. id)
  count('totals', 'deliveries ' .. state, 1)
end

local function delete_delivery(id)
  local owner, subject, bytes = unpack(call('HMGET', P .. 'delivery:' .. id, 'owner', 'subject', 'bytes'))
  call('DEL', P .. 'delivery:' .. id)
  if not owner then return end
  call('ZREM', P .. 'deliveries:' .. owner, id)
  call('ZREM', P .. 'deliveries:' .. owner .. ':' .. subject, id)
  charge(owner, -bytes)
end

-- A receiver that has answered 410 is sent nothing more, until its owner tests it or sends something again.
local function disabled_key(owner)
  return P .. 'disabled:' .. owner
end

local function refuse_delivery(owner, receiver, id)
  call('HSET', P .. 'delivery:' .. id, 'failure', 'the webhook is disabled, because its receiver answered 410; a test turns it on again')
  end_delivery(owner, receiver, id, 'failed')
end

-- An event that comes from the database has its id already.
local function emit(owner, hook, event, subject, facts, id)
  local place = call('INCR', P .. 'sequence')
  id = id or string.format('msg_%.0f_%.0f', NOW, place)
  local bytes, receiver = DELIVERY_BYTES + footprint(#hook), receiver_of(hook)
  for _, value in pairs(facts) do bytes = bytes + footprint(#tostring(value)) end
  call('HSET', P .. 'delivery:' .. id, 'owner', owner, 'hook', hook, 'type', event, 'subject', subject, 'state', 'pending',
    'created', NOW, 'since', NOW, 'due', NOW, 'bytes', bytes, unpack(named(facts)))
  call('ZADD', P .. 'deliveries:' .. owner, place, id)
  call('ZADD', P .. 'deliveries:' .. owner .. ':' .. subject, place, id)
  call('HINCRBY', P .. 'usage', owner, bytes)
  if call('ZSCORE', disabled_key(owner), receiver) then
    refuse_delivery(owner, receiver, id)
  else
    schedule_delivery(owner, receiver, id, NOW)
  end
  return id
end

local function show_delivery(id)
  local fields = call('HGETALL', P .. 'delivery:' .. id)
  fields[#fields + 1] = 'id'
  fields[#fields + 1] = id
  return fields
end
