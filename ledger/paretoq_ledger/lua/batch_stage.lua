-- Writes a slice of a batch's jobs where nobody can find them yet. The first slice reserves all their sequence numbers.
-- args: id, owner, limits, total, bytes, groups
-- A group is neighbouring jobs from number `first`. They have the same `fields`, and each its custom id and input.
local key = batch_key(args.id)
local refusal = refusal_of{bytes = args.bytes}
if refusal then
  call('ZADD', PREFIX .. 'staging', 'XX', 0, args.id) -- so that retention clears it at once
  return named(refusal)
end

if args.groups[1].first == 0 and not exists(key) then
  local last_sequence = call('INCRBY', PREFIX .. 'sequence', digits(args.total))
  write(key, {
    owner = args.owner,
    status = 'staging',
    total = digits(args.total),
    created = NOW,
    place = last_sequence - args.total + 1,
    bytes = BATCH_BYTES,
  })
  charge(args.owner, BATCH_BYTES)
end

local batch = read(key, {'status', 'place', 'created'})
if batch.status ~= 'staging' then return named{verdict = 'lost'} end
call('ZADD', PREFIX .. 'staging', NOW, args.id)

local function stage_group(group)
  local fields = group.fields
  fields.owner = args.owner
  fields.batch = args.id
  fields.status = 'queued'
  fields.created = batch.created
  local shared_fields = named(fields)

  local scores_and_ids = {}
  local new_bytes = 0
  for at, input_argument in ipairs(group.inputs) do
    local number = group.first + at - 1
    local id = id_in_batch(args.id, number)
    local sequence = string.format('%d', batch.place + number)
    local input = bytes_of(input_argument)
    local custom_id = group.custom_ids[at]
    local bytes = job_bytes(#custom_id + #input, fields.webhook)
    local new_fields = call(
      'HSET', job_key(id), 'input', input, 'custom_id', custom_id, 'place', sequence, 'bytes', bytes, unpack(shared_fields)
    )
    if new_fields > 0 then new_bytes = new_bytes + bytes end -- a slice that is sent twice is charged once
    append(scores_and_ids, sequence)
    append(scores_and_ids, id)
  end

  charge(args.owner, new_bytes)
  for _, queue in ipairs(queues_of(fields)) do
    bulk('ZADD', subqueue_key(queue, args.owner, subqueue_of(fields)), scores_and_ids)
  end
end

for _, group in ipairs(args.groups) do stage_group(group) end
return named{verdict = 'staged'}
