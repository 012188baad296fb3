-- One consistent look at the queues, the processes and the counters.
local queues = {}
for _, queue in ipairs(QUEUES) do
  local id = call('ZRANGE', P .. 'waiting:' .. queue, 0, 0)[1]
  queues[#queues + 1] = named{
    name = queue, depth = call('ZCARD', P .. 'waiting:' .. queue),
    parts = queue == 'long' and call('ZCARD', P .. 'waiting:parts'),
    oldest_ms = NOW - (id and call('HGET', P .. 'job:' .. id, 'created') or NOW),
  }
end
local unstarted = call('ZRANGE', P .. 'due', 0, 0, 'WITHSCORES')[2]
return named{
  queues = queues,
  workers = call('ZRANGEBYSCORE', P .. 'workers', NOW, '+inf'),
  schedulers = call('ZCOUNT', P .. 'schedulers', NOW, '+inf'),
  counts = call('HGETALL', P .. 'counts'),
  totals = call('HGETALL', P .. 'totals'),
  delivery_lag_ms = NOW - math.min(NOW, call('ZRANGE', P .. 'outbox', 0, 0, 'WITHSCORES')[2] or NOW),
  schedule_lag_ms = NOW - math.min(NOW, unstarted or NOW),
}
