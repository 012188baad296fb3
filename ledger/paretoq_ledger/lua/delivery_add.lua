-- Makes the delivery of a frontier's event, unless it was made before.
-- args: id, owner, hook, type, subject, facts
if exists(delivery_key(args.id)) then return end
allow_writes_when_full()
create_delivery(args)
