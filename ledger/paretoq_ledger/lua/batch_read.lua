-- args: ids
local batches = {}
for _, id in ipairs(args.ids) do append(batches, call('HGETALL', batch_key(id))) end
return batches
