-- An event is written by the script that makes the change, as one delivery for each webhook.
-- A `hook` is "<receiver> <url> <secret> <format>", where the receiver is the webhook's id.
local function receiver_of(hook)
  return string.match(hook, '^%S+')
end

local function delivery_key(id)
  return PREFIX .. 'delivery:' .. id
end

-- A receiver that has answered 410 is sent nothing more, until its owner tests it or sends something again.
local function disabled_key(owner)
  return PREFIX .. 'disabled:' .. owner
end

-- Gives `member` of `parent_key` the soonest time in `key`, or takes it out if `key` is empty.
local function pass_up_soonest(key, parent_key, member)
  local soonest = lowest_score(key)
  if soonest then
    call('ZADD', parent_key, soonest, member)
  else
    call('ZREM', parent_key, member)
  end
end

-- With no time, it leaves the outbox.
local function schedule_delivery(owner, receiver, id, time)
  local of_owner = PREFIX .. 'outbox:' .. owner
  local of_receiver = of_owner .. ':' .. receiver
  if time then
    call('ZADD', of_receiver, time, id)
  else
    call('ZREM', of_receiver, id)
  end
  pass_up_soonest(of_receiver, of_owner, receiver)
  pass_up_soonest(of_owner, PREFIX .. 'outbox', owner)
end

local function end_delivery(owner, receiver, id, state)
  write(delivery_key(id), {state = state, due = ''})
  schedule_delivery(owner, receiver, id, nil)
  call('ZADD', PREFIX .. 'finished', NOW, 'delivery:' .. id)
  count('totals', 'deliveries ' .. state, 1)
end

local function delete_delivery(id)
  local delivery = read(delivery_key(id), {'owner', 'subject', 'bytes'})
  call('DEL', delivery_key(id))
  if not delivery.owner then return end
  call('ZREM', PREFIX .. 'deliveries:' .. delivery.owner, id)
  call('ZREM', PREFIX .. 'deliveries:' .. delivery.owner .. ':' .. delivery.subject, id)
  charge(delivery.owner, -delivery.bytes)
end

-- Says whether it did.
local function fail_if_disabled(owner, receiver, id)
  if not call('ZSCORE', disabled_key(owner), receiver) then return false end
  local failure = 'the webhook is disabled, because its receiver answered 410; a test turns it on again'
  write(delivery_key(id), {failure = failure})
  end_delivery(owner, receiver, id, 'failed')
  return true
end

-- `event.facts` become further fields, from which events.py makes the body.
-- An event that comes from the database has its `id` already.
local function create_delivery(event)
  local owner = event.owner
  local sequence = call('INCR', PREFIX .. 'sequence')
  local id = event.id or 'msg_' .. digits(NOW) .. '_' .. digits(sequence)

  local bytes = DELIVERY_BYTES + footprint(#event.hook)
  local fields = {
    owner = owner,
    hook = event.hook,
    type = event.type,
    subject = event.subject,
    state = 'pending',
    created = NOW,
    since = NOW,
    due = NOW,
  }
  for name, value in pairs(event.facts or {}) do
    fields[name] = value
    bytes = bytes + footprint(#tostring(value))
  end
  fields.bytes = bytes
  write(delivery_key(id), fields)

  call('ZADD', PREFIX .. 'deliveries:' .. owner, sequence, id)
  call('ZADD', PREFIX .. 'deliveries:' .. owner .. ':' .. event.subject, sequence, id)
  call('HINCRBY', PREFIX .. 'usage', owner, bytes) -- not `charge`: a batch's event comes after the counters are written

  local receiver = receiver_of(event.hook)
  if not fail_if_disabled(owner, receiver, id) then schedule_delivery(owner, receiver, id, NOW) end
  return id
end

local function show_delivery(id)
  local fields = call('HGETALL', delivery_key(id))
  append(fields, 'id')
  append(fields, id)
  return fields
end
