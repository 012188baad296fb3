-- One consistent look at the queues, the processes and the counters.
local function overdue_ms(key)
  local soonest = tonumber(lowest_score(PREFIX .. key) or NOW)
  return math.max(NOW - soonest, 0)
end

local function show_queue(queue)
  local key = PREFIX .. 'waiting:' .. queue
  local oldest_id = call('ZRANGE', key, 0, 0)[1]
  local oldest_created = oldest_id and call('HGET', job_key(oldest_id), 'created')
  return named{
    name = queue,
    depth = call('ZCARD', key),
    parts = queue == 'long' and call('ZCARD', PREFIX .. 'waiting:parts'),
    oldest_ms = NOW - (oldest_created or NOW),
  }
end

local queues = {}
for _, queue in ipairs(QUEUES) do append(queues, show_queue(queue)) end
return named{
  queues = queues,
  workers = live_workers(),
  schedulers = call('ZCOUNT', PREFIX .. 'schedulers', NOW, '+inf'),
  counts = call('HGETALL', PREFIX .. 'counts'),
  totals = call('HGETALL', PREFIX .. 'totals'),
  delivery_lag_ms = overdue_ms('outbox'),
  schedule_lag_ms = overdue_ms('due'),
}
