-- Deletes a bounded slice of what has outlived its retention. The reply is 0 when nothing is left to do.
local retention_ms, staging_ms, dataset_ms, budget = tonumber(arg()), tonumber(arg()), tonumber(arg()), 1000

local function delete_job(id, listed)
  local owner, status, tool, idempotency, bytes =
    unpack(call('HMGET', P .. 'job:' .. id, 'owner', 'status', 'tool', 'idempotency', 'bytes'))
  if owner and not listed then dequeue(load(id)) end
  call('UNLINK', P .. 'job:' .. id)
  if bytes then charge(owner, -bytes) end
  if owner and listed then
    call('ZREM', index(owner, status, tool), id)
    count('counts', status .. ' ' .. tool, -1)
  end
  if idempotency and idempotency ~= '' then call('DEL', P .. idempotency) end
  budget = budget - 1
end

-- The batch vanishes for readers at once, and its jobs follow from the last to the first.
local function delete_batch(id, listed)
  local key = P .. 'batch:' .. id
  local owner, left, idempotency, bytes = unpack(call('HMGET', key, 'owner', 'total', 'idempotency', 'bytes'))
  if not owner then return true end
  call('ZREM', P .. 'batches:' .. owner, id)
  if idempotency and idempotency ~= '' then call('DEL', P .. idempotency) end
  call('HDEL', key, 'status', 'idempotency', 'bytes')
  if bytes then charge(owner, -bytes) end
  left = tonumber(left)
  while left > 0 and budget > 0 do
    left = left - 1
    delete_job(string.format('%s-%d', id, left), listed)
  end
  if left > 0 then call('HSET', key, 'total', left) else call('DEL', key) end
  return left == 0
end

for _, entry in ipairs(call('ZRANGEBYSCORE', P .. 'finished', '-inf', ago(retention_ms), 'LIMIT', 0, budget)) do
  local kind, id = string.match(entry, '^(%a+):(.*)$')
  if kind == 'job' then
    delete_job(id, true)
  elseif kind == 'delivery' then
    delete_delivery(id)
    budget = budget - 1
  elseif not delete_batch(id, true) then
    break
  end
  call('ZREM', P .. 'finished', entry)
  if budget <= 0 then break end
end
for _, id in ipairs(call('ZRANGEBYSCORE', P .. 'staging', '-inf', ago(staging_ms), 'LIMIT', 0, 10)) do
  if delete_batch(id, false) then call('ZREM', P .. 'staging', id) end
end
for _, name in ipairs(call('ZRANGEBYSCORE', P .. 'datasets', '-inf', ago(dataset_ms), 'LIMIT', 0, 100)) do
  call('ZREM', P .. 'datasets', name)
  if tonumber(call('HGET', P .. 'dataset:' .. name, 'users') or 0) > 0 then
    call('ZADD', P .. 'datasets', NOW, name)
  else
    delete_dataset(name)
  end
end
for _, name in ipairs(call('ZRANGEBYSCORE', P .. 'uploads', '-inf', ago(staging_ms), 'LIMIT', 0, 100)) do
  delete_dataset(name)
end
return budget <= 0 and 1 or 0
