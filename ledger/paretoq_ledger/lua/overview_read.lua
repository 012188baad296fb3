-- One consistent look at the queues, the processes and the counters.
local queues = {}
for _, queue in ipairs(QUEUES) do
  local key, oldest = P .. 'waiting:' .. queue, NOW
  for _, from in ipairs({0, BEHIND_SINGLE_JOBS}) do
    local id = call('ZRANGEBYSCORE', key, from, '+inf', 'LIMIT', 0, 1)[1]
    if id then oldest = math.min(oldest, tonumber(call('HGET', P .. 'job:' .. id, 'created') or NOW)) end
  end
  queues[#queues + 1] = named{name = queue, depth = call('ZCARD', key), oldest_ms = NOW - oldest}
end
local due = call('ZRANGEBYSCORE', P .. 'schedules', '-inf', NOW, 'LIMIT', 0, 1)[1]
return named{
  queues = queues,
  workers = call('ZRANGEBYSCORE', P .. 'workers', NOW, '+inf'),
  schedulers = call('ZCOUNT', P .. 'schedulers', NOW, '+inf'),
  counts = call('HGETALL', P .. 'counts'),
  totals = call('HGETALL', P .. 'totals'),
  schedule_lag_ms = due and NOW - tonumber(call('HGET', P .. 'frontier:' .. due, 'next_run')),
}
