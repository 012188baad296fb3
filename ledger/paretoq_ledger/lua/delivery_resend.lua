-- Makes a delivery due now, under the same id, with its waits starting over.
-- args: owner, id
local key = delivery_key(args.id)
local delivery = read(key, {'owner', 'hook', 'attempts'})
if delivery.owner ~= args.owner then return false end

local receiver = receiver_of(delivery.hook)
call('ZREM', PREFIX .. 'finished', 'delivery:' .. args.id)
write(key, {state = 'pending', since = NOW, due = NOW, failure = '', earlier = delivery.attempts or 0})
call('ZREM', disabled_key(args.owner), receiver)
schedule_delivery(args.owner, receiver, args.id, NOW)
return show_delivery(args.id)
