-- Makes a delivery due now, under the same id, with its waits starting over.
local owner, id = arg(), arg()
local key = P .. 'delivery:' .. id
local now = read(key, {'owner', 'hook', 'attempts'})
if now.owner ~= owner then return false end
call('ZREM', P .. 'finished', 'delivery:' .. id)
call('HSET', key, 'state', 'pending', 'since', NOW, 'due', NOW, 'failure', '', 'earlier', now.attempts or 0)
call('ZREM', disabled_key(owner), receiver_of(now.hook))
schedule_delivery(owner, receiver_of(now.hook), id, NOW)
return show_delivery(id)
