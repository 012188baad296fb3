-- Removes one stored candidate.
local uid, id, receipt = arg(), arg(), arg()
if answered(receipt) then return 1 end
return call('HDEL', P .. 'candidates:' .. uid, id) == 1 and remember(receipt, 1)
