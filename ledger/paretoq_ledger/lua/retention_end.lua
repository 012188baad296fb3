-- Ends the retention of a job or a batch that is final, or deletes a data set. retention_clear does the rest.
-- Each starts with a removal, which Redis allows even when it is out of memory.
local kind, owner, id, receipt = arg(), arg(), arg(), arg()
local receipts, MOST_RECEIPTS, RECEIPT_S = P .. 'receipts:' .. owner, 1000, 3600
if receipt ~= '' and call('ZSCORE', receipts, receipt) then return 'ended' end

-- An owner's latest receipts are kept, so that a retry gets the same answer.
local function ended()
  if receipt ~= '' then
    call('ZADD', receipts, NOW, receipt)
    call('ZREMRANGEBYRANK', receipts, 0, -MOST_RECEIPTS - 1)
    call('EXPIRE', receipts, RECEIPT_S)
  end
  return 'ended'
end

if kind == 'dataset' then
  local key = P .. 'dataset:' .. owner .. ':' .. id
  if call('HEXISTS', key, 'outline') == 0 then return 'unknown' end
  if tonumber(call('HGET', key, 'users') or 0) > 0 then return 'in_use' end
  delete_dataset(owner .. ':' .. id)
  return ended()
end
local found = read(P .. kind .. ':' .. id, {'owner', 'status', 'batch'})
if found.owner ~= owner or not found.status then return 'unknown' end
if found.batch then return 'in_batch' end
if call('ZREM', P .. 'finished', kind .. ':' .. id) == 0 then return 'unfinished' end
call('ZADD', P .. 'finished', 0, kind .. ':' .. id)
return ended()
