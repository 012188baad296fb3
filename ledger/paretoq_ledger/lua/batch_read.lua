-- Batches by id.
local batches = {}
while more() do batches[#batches + 1] = call('HGETALL', P .. 'batch:' .. arg()) end
return batches
