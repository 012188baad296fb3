-- Writes one chunk of a data set, or at last its outline. Until it has that, it does not exist, and is cleared if left.
-- With no field, this only asks whether it exists.
-- args: owner, name, limits, field, value, chunk_count
local name = args.name
local key = dataset_key(name)
if dataset_exists(name) then
  call('ZADD', PREFIX .. 'datasets', NOW, name)
  return named{verdict = 'stored'}
end
if not args.field then return named{verdict = 'absent'} end

local value = bytes_of(args.value)
local is_outline = args.field == 'outline'
local bytes = footprint(#value)
if is_outline then bytes = bytes + DATASET_BYTES end

local refusal = refusal_of{bytes = bytes}
local has_lost_chunks = is_outline and call('HLEN', key) <= args.chunk_count -- one field is `bytes`
if refusal or has_lost_chunks then
  call('ZADD', PREFIX .. 'uploads', 'XX', 0, name) -- so that retention clears it at once
  return named(refusal or {verdict = 'lost'})
end

if call('HSETNX', key, args.field, value) == 1 then
  call('HINCRBY', key, 'bytes', bytes)
  charge(args.owner, bytes)
end
if not is_outline then
  call('ZADD', PREFIX .. 'uploads', NOW, name)
  return named{verdict = 'staged'}
end
call('ZREM', PREFIX .. 'uploads', name)
call('ZADD', PREFIX .. 'datasets', NOW, name)
return named{verdict = 'stored'}
