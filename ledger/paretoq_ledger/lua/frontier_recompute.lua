-- Queues a recomputation on request.
local id, name, key, room = arg(), arg(), arg(), tonumber(arg())
local verdict, earlier = replay(key, name)
if verdict then return named{verdict = verdict, job = earlier and show(earlier)} end
if call('EXISTS', P .. 'frontier:' .. name) == 0 then return named{verdict = 'no_frontier'} end
if call('EXISTS', P .. 'job:' .. id) == 0 then
  if depth() + 1 > room then return named{verdict = 'full'} end
  create_recomputation(id, name, 'manual')
  call('HSET', P .. 'job:' .. id, 'idempotency', key)
  if key ~= '' then call('SET', P .. key, name .. ' ' .. id) end
end
return named{verdict = 'accepted', job = show(id)}
