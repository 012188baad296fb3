-- Records an attempt. With no failure, it is delivered.
-- Otherwise it is due again after `wait_ms`, unless it has been tried for `give_up_ms`. With no wait, the receiver is
-- disabled. A failure that a later attempt has overtaken changes nothing.
-- args: id, attempt, failure, wait_ms, give_up_ms
local MOST_DISABLED = 1000
local key = delivery_key(args.id)
local delivery = read(key, {'owner', 'hook', 'state', 'attempts', 'since'})
if delivery.state ~= 'pending' then return end
if args.failure and tonumber(delivery.attempts or 0) ~= args.attempt then return end

allow_writes_when_full()
local owner = delivery.owner
local receiver = receiver_of(delivery.hook)
write(key, {failure = args.failure or ''})

if not args.failure then
  end_delivery(owner, receiver, args.id, 'delivered')
elseif not args.wait_ms then
  call('ZADD', disabled_key(owner), NOW, receiver)
  call('ZREMRANGEBYRANK', disabled_key(owner), 0, -MOST_DISABLED - 1)
  end_delivery(owner, receiver, args.id, 'failed')
elseif tonumber(delivery.since) <= time_ago(args.give_up_ms) then
  end_delivery(owner, receiver, args.id, 'failed')
else
  write(key, {due = NOW + args.wait_ms})
  schedule_delivery(owner, receiver, args.id, NOW + args.wait_ms)
end
