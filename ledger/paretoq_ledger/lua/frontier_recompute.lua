-- Queues a recomputation on request.
local id, name, key, room = arg(), arg(), arg(), tonumber(arg())
local before = replay(key, name)
if before then return {before[1], before[2] and show(before[2])} end
if call('EXISTS', P .. 'frontier:' .. name) == 0 then return {'no_frontier'} end
if call('EXISTS', P .. 'job:' .. id) == 0 then
  if depth() + 1 > room then return {'full'} end
  create_recomputation(id, name, 'manual')
  call('HSET', P .. 'job:' .. id, 'idempotency', key)
  if key ~= '' then call('SET', P .. key, name .. ' ' .. id) end
end
return {'accepted', show(id)}
