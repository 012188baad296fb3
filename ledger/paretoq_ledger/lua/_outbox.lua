-- An event is written, as one delivery for each receiver, by the script that makes the change. `hook` is
-- "<receiver> <url> <secret>", and `facts` are further fields, from which events.py makes the body.
local function schedule_delivery(owner, receiver, id, at)
  local outbox = P .. 'outbox:' .. owner .. ':' .. receiver
  if at then call('ZADD', outbox, at, id) else call('ZREM', outbox, id) end
  for _, level in ipairs({{outbox, P .. 'outbox:' .. owner, receiver}, {P .. 'outbox:' .. owner, P .. 'outbox', owner}}) do
    local soonest = call('ZRANGE', level[1], 0, 0, 'WITHSCORES')[2]
    if soonest then call('ZADD', level[2], soonest, level[3]) else call('ZREM', level[2], level[3]) end
  end
end

-- An event that comes from the database has its id already.
local function emit(owner, hook, event, subject, facts, id)
  local place = call('INCR', P .. 'sequence')
  id = id or string.format('msg_%.0f_%.0f', NOW, place)
  local bytes, receiver = JOB_BYTES + #hook, string.match(hook, '^%S+')
  for _, value in pairs(facts) do bytes = bytes + #tostring(value) end
  call('HSET', P .. 'delivery:' .. id, 'owner', owner, 'hook', hook, 'type', event, 'subject', subject, 'state', 'pending',
    'created', NOW, 'since', NOW, 'due', NOW, 'bytes', bytes, unpack(named(facts)))
  call('ZADD', P .. 'deliveries:' .. owner, place, id)
  call('ZADD', P .. 'deliveries:' .. owner .. ':' .. subject, place, id)
  call('HINCRBY', P .. 'usage', owner, bytes)
  schedule_delivery(owner, receiver, id, NOW)
  return id
end

local function show_delivery(id)
  local fields = call('HGETALL', P .. 'delivery:' .. id)
  fields[#fields + 1] = 'id'
  fields[#fields + 1] = id
  return fields
end
