-- Records an attempt. With no error it is delivered. Otherwise it is due again after `wait_ms`, unless it has been tried
-- for long enough. A negative wait disables the receiver. A failure that a later attempt has overtaken changes nothing.
local id, attempt, failure, wait_ms, patience_ms = arg(), arg(), arg(), tonumber(arg()), tonumber(arg())
local key, MOST_DISABLED = P .. 'delivery:' .. id, 1000
local now = read(key, {'owner', 'hook', 'state', 'attempts', 'since'})
if now.state ~= 'pending' or (failure ~= '' and now.attempts ~= attempt) then return end
even_when_full()
local receiver = receiver_of(now.hook)
call('HSET', key, 'failure', failure)
if failure == '' then return end_delivery(now.owner, receiver, id, 'delivered') end
if wait_ms < 0 then
  call('ZADD', disabled_key(now.owner), NOW, receiver)
  call('ZREMRANGEBYRANK', disabled_key(now.owner), 0, -MOST_DISABLED - 1)
end
if wait_ms < 0 or tonumber(now.since) <= ago(patience_ms) then return end_delivery(now.owner, receiver, id, 'failed') end
call('HSET', key, 'due', NOW + wait_ms)
schedule_delivery(now.owner, receiver, id, NOW + wait_ms)
