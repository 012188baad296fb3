-- Writes a slice of a batch's jobs where nobody can find them yet. The first slice reserves their places.
local id, owner, total, first = arg(), arg(), tonumber(arg()), tonumber(arg())
local key = P .. 'batch:' .. id
if first == 0 and call('EXISTS', key) == 0 then
  call('HSET', key, 'owner', owner, 'status', 'staging', 'total', total, 'created', NOW,
    'place', call('INCRBY', P .. 'sequence', total) - total + 1)
end
local status, place, created = unpack(call('HMGET', key, 'status', 'place', 'created'))
if status ~= 'staging' then return 0 end
call('ZADD', P .. 'staging', NOW, id)
local n = first
while more() do
  call('HSET', string.format('%sjob:%s-%d', P, id, n), 'owner', owner, 'batch', id, 'place', place + n, 'status', 'queued',
    'created', created, 'tool', arg(), 'version', arg(), 'queue', arg(), 'limit', arg(), 'custom_id', arg(), 'input', arg())
  n = n + 1
end
return 1
