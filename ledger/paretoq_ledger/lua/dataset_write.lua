-- Writes one field of a data set, or none, and counts that as a use. The reply is its outline, once it has one.
local name, field, value = arg(), arg(), arg()
if field ~= '' then call('HSET', P .. 'dataset:' .. name, field, value) end
if call('EXISTS', P .. 'dataset:' .. name) == 1 then call('ZADD', P .. 'datasets', NOW, name) end
return call('HGET', P .. 'dataset:' .. name, 'outline')
