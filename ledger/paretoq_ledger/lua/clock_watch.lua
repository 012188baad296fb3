-- Notes a gap since the last look. If the clock has gone back, it brings back whatever now lies in the future.
-- The reply is the jump in ms, or 0.
local lease_ms, MOST_GAPS = tonumber(arg()), 1000
local seen = tonumber(call('GET', P .. 'clock') or NOW)
even_when_full()
call('SET', P .. 'clock', string.format('%.0f', NOW))
if math.abs(NOW - seen) <= GAP_MS then return 0 end
if NOW > seen then
  call('ZADD', P .. 'gaps', NOW, string.format('%.0f', seen))
  call('ZREMRANGEBYRANK', P .. 'gaps', 0, -MOST_GAPS - 1)
  return NOW - seen
end

local function later_than(key, time)
  return call('ZRANGEBYSCORE', P .. key, string.format('(%.0f', time), '+inf')
end
local function bring_back(key, time)
  for _, member in ipairs(later_than(key, time)) do call('ZADD', P .. key, time, member) end
end

for _, start in ipairs(later_than('gaps', NOW)) do
  if tonumber(start) < NOW then call('ZADD', P .. 'gaps', NOW, start) else call('ZREM', P .. 'gaps', start) end
end
for _, key in ipairs({'finished', 'datasets', 'staging', 'uploads', 'paused'}) do bring_back(key, NOW) end
for _, key in ipairs({'leases', 'workers', 'schedulers'}) do bring_back(key, NOW + lease_ms) end
call('DEL', P .. 'sweep')
for _, owner in ipairs(call('ZRANGE', P .. 'outbox', 0, -1)) do
  for _, receiver in ipairs(call('ZRANGE', P .. 'outbox:' .. owner, 0, -1)) do
    for _, id in ipairs(later_than('outbox:' .. owner .. ':' .. receiver, NOW)) do
      call('HSET', P .. 'delivery:' .. id, 'due', NOW, 'since', NOW)
      schedule_delivery(owner, receiver, id, NOW)
    end
  end
end
return NOW - seen
