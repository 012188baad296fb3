-- Notes a gap since the last look at the clock. If the clock has gone back, this brings back whatever now lies in the
-- future. The reply is the jump in ms, or 0.
-- args: lease_ms
local MOST_GAPS = 1000
local GAPS_KEY = PREFIX .. 'gaps'

local last_look = tonumber(call('GET', PREFIX .. 'clock') or NOW)
local jump_ms = NOW - last_look
allow_writes_when_full()
call('SET', PREFIX .. 'clock', digits(NOW))
if math.abs(jump_ms) <= GAP_MS then return 0 end

if jump_ms > 0 then
  call('ZADD', GAPS_KEY, NOW, digits(last_look))
  call('ZREMRANGEBYRANK', GAPS_KEY, 0, -MOST_GAPS - 1)
  return jump_ms
end

local function later_than(key, time)
  return call('ZRANGEBYSCORE', key, '(' .. digits(time), '+inf')
end

local function bring_back(names, time)
  for _, name in ipairs(names) do
    for _, member in ipairs(later_than(PREFIX .. name, time)) do call('ZADD', PREFIX .. name, time, member) end
  end
end

for _, gap_start in ipairs(later_than(GAPS_KEY, NOW)) do
  if tonumber(gap_start) < NOW then
    call('ZADD', GAPS_KEY, NOW, gap_start)
  else
    call('ZREM', GAPS_KEY, gap_start)
  end
end
bring_back({'finished', 'datasets', 'staging', 'uploads', 'paused'}, NOW)
bring_back({'leases', 'workers', 'schedulers'}, NOW + args.lease_ms)
call('DEL', PREFIX .. 'sweep')

for _, owner in ipairs(all_members(PREFIX .. 'outbox')) do
  for _, receiver in ipairs(all_members(PREFIX .. 'outbox:' .. owner)) do
    for _, id in ipairs(later_than(PREFIX .. 'outbox:' .. owner .. ':' .. receiver, NOW)) do
      write(delivery_key(id), {due = NOW, since = NOW})
      schedule_delivery(owner, receiver, id, NOW)
    end
  end
end
return jump_ms
