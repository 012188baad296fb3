-- Cancels a delivery if it is pending, and with `delete` also frees it. An attempt that is under way may still arrive.
-- args: owner, id, delete
local delivery = read(delivery_key(args.id), {'owner', 'hook', 'state'})
if delivery.owner ~= args.owner then return false end

allow_writes_when_full()
if delivery.state == 'pending' then end_delivery(args.owner, receiver_of(delivery.hook), args.id, 'cancelled') end
local shown = show_delivery(args.id)
if args.delete then
  call('ZREM', PREFIX .. 'finished', 'delivery:' .. args.id)
  delete_delivery(args.id)
end
return shown
