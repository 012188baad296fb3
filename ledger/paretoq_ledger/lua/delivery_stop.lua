-- Cancels a delivery if it is pending, and with 'delete' also frees it. An attempt that is under way may still arrive.
local owner, id, how = arg(), arg(), arg()
local now = read(P .. 'delivery:' .. id, {'owner', 'hook', 'state'})
if now.owner ~= owner then return false end
even_when_full()
if now.state == 'pending' then end_delivery(owner, receiver_of(now.hook), id, 'cancelled') end
local shown = show_delivery(id)
if how == 'delete' then
  call('ZREM', P .. 'finished', 'delivery:' .. id)
  delete_delivery(id)
end
return shown
