-- Writes one chunk of a data set, or at last its outline. Until it has that it does not exist, and is cleared if left.
local owner, name, terms, field, value, chunks = arg(), arg(), arg(), arg(), arg(), tonumber(arg())
local key = P .. 'dataset:' .. name
if call('HEXISTS', key, 'outline') == 1 then
  call('ZADD', P .. 'datasets', NOW, name)
  return 'stored'
end
if field == '' then return 'absent' end
local bytes = footprint(#value) + (field == 'outline' and DATASET_BYTES or 0)
local refused = refusal(terms, owner, bytes, 0) or (field == 'outline' and call('HLEN', key) <= chunks and 'lost')
if refused then
  call('ZADD', P .. 'uploads', 'XX', 0, name)
  return refused
end
if call('ZREM', P .. 'datasets', name) == 1 then delete_dataset(name) end -- half an upload of format 1, in other chunks
if call('HSETNX', key, field, value) == 1 then
  call('HINCRBY', key, 'bytes', bytes)
  charge(owner, bytes)
end
if field ~= 'outline' then
  call('ZADD', P .. 'uploads', NOW, name)
  return 'staged'
end
call('ZREM', P .. 'uploads', name)
call('ZADD', P .. 'datasets', NOW, name)
return 'stored'
