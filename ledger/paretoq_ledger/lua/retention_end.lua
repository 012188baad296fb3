-- Deletes a data set, or ends the retention of a final job or batch, which retention_clear.lua then deletes.
-- Each starts with a removal, which Redis allows even when it is out of memory.
-- args: kind, owner, id, receipt
local MOST_RECEIPTS = 1000
local RECEIPT_S = 3600
local receipts_key = PREFIX .. 'receipts:' .. args.owner

local function end_dataset()
  local name = args.owner .. ':' .. args.id
  if not dataset_exists(name) then return 'unknown' end
  if read_number(dataset_key(name), 'users') > 0 then return 'in_use' end
  delete_dataset(name)
  return 'ended'
end

local function end_job_or_batch()
  local entry = args.kind .. ':' .. args.id
  local found = read(PREFIX .. entry, {'owner', 'status', 'batch'})
  if found.owner ~= args.owner or not found.status then return 'unknown' end
  if found.batch then return 'in_batch' end
  if call('ZREM', PREFIX .. 'finished', entry) == 0 then return 'unfinished' end
  call('ZADD', PREFIX .. 'finished', 0, entry)
  return 'ended'
end

-- An owner's latest receipts are kept, so that a retry gets the same answer.
if args.receipt and call('ZSCORE', receipts_key, args.receipt) then return 'ended' end

local verdict = args.kind == 'dataset' and end_dataset() or end_job_or_batch()
if verdict == 'ended' and args.receipt then
  call('ZADD', receipts_key, NOW, args.receipt)
  call('ZREMRANGEBYRANK', receipts_key, 0, -MOST_RECEIPTS - 1)
  call('EXPIRE', receipts_key, RECEIPT_S)
end
return verdict
