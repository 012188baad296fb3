-- Writes a slice of a batch's jobs where nobody can find them yet. The first slice reserves their places.
local id, owner, terms, total, first, size = arg(), arg(), arg(), tonumber(arg()), tonumber(arg()), tonumber(arg())
local key = P .. 'batch:' .. id
local refused = refusal(terms, owner, size, 0)
if refused then
  call('ZADD', P .. 'staging', 'XX', 0, id)
  return refused
end
if first == 0 and call('EXISTS', key) == 0 then
  call('HSET', key, 'owner', owner, 'status', 'staging', 'total', total, 'created', NOW,
    'place', call('INCRBY', P .. 'sequence', total) - total + 1, 'bytes', BATCH_BYTES)
  charge(owner, BATCH_BYTES)
end
local status, place, created = unpack(call('HMGET', key, 'status', 'place', 'created'))
if status ~= 'staging' then return 'lost' end
call('ZADD', P .. 'staging', NOW, id)
-- Jobs come in runs of one kind, which share all but their custom id and their input.
local n, bytes_added = first, 0
while more() do
  local tool, version, queue, limit, priority, dataset, webhook, length = arg(), arg(), arg(), arg(), arg(), arg(), arg(), tonumber(arg())
  local scored, shared = {}, named{owner = owner, batch = id, status = 'queued', created = created, tool = tool, version = version,
    queue = queue, limit = limit ~= '' and limit, datasets = dataset ~= '' and dataset, priority = priority ~= '0' and priority,
    webhook = webhook ~= '' and webhook}
  for at = 1, length do
    local custom_id, input, job, own_place = arg(), arg(), string.format('%s-%d', id, n), string.format('%d', place + n)
    local bytes = job_bytes(#custom_id + #input, webhook)
    local new = call('HSET', P .. 'job:' .. job, 'input', input, 'custom_id', custom_id, 'place', own_place, 'bytes', bytes, unpack(shared))
    scored[2 * at - 1], scored[2 * at], bytes_added, n = own_place, job, bytes_added + (new > 0 and bytes or 0), n + 1
  end
  for _, each in ipairs(queues_of{queue = queue}) do
    bulk('ZADD', lane_key(each, owner, lane_of{batch = id, created = created, priority = priority}), scored)
  end
end
charge(owner, bytes_added)
return 'staged'
