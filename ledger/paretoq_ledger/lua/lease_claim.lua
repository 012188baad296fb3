-- Starts an attempt on the next jobs of a queue. A job that was ever lost goes alone.
local token, worker, queue, most, lease_ms = arg(), arg(), arg(), tonumber(arg()), tonumber(arg())
local ids = words(call('HGET', P .. 'lease:' .. token, 'jobs'))
if #ids == 0 then
  local has_suspect = call('HEXISTS', P .. 'suspects', worker) == 1
  for _, id in ipairs(call('ZRANGE', P .. 'waiting:' .. queue, 0, most + (has_suspect and 200 or 0) - 1)) do
    local job = load(id)
    local alone, suspect = job and job.strikes + job.pardons > 0, job and job.pardons >= MAX_PARDONS
    if not job then -- evicted by a Redis that should not evict; it must not block those behind it
      call('ZREM', P .. 'waiting:' .. queue, id)
    elseif not (suspect and has_suspect) then
      if alone and #ids > 0 then break end
      call('ZREM', P .. 'waiting:' .. queue, id)
      move(job, 'running', 'token', token)
      if call('HINCRBY', job.key, 'attempts', 1) == 1 then call('HSET', job.key, 'started', NOW) end
      ids[#ids + 1] = id
      if suspect then call('HSET', P .. 'suspects', worker, token) end
      if alone or #ids == most then break end
    end
  end
  if #ids == 0 then return {} end
  call('HSET', P .. 'lease:' .. token, 'worker', worker, 'jobs', table.concat(ids, ' '))
  call('ZADD', P .. 'leases', NOW + lease_ms, token)
  issue_tickets(queue)
end
local claimed = {}
for _, id in ipairs(ids) do
  local key = P .. 'job:' .. id
  local job = read(key, {'token', 'owner', 'tool', 'version', 'limit', 'input'})
  if job.token == token then
    local input = KINDS[job.tool].input
    job.id, job.token, job.input = id, nil, input and input({key = key}) or job.input
    claimed[#claimed + 1] = named(job)
  end
end
return claimed
