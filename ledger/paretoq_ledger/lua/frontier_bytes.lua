-- Takes pairs of an owner and the bytes that its frontiers have in the database. They count as part of its usage.
even_when_full()
while more() do
  local owner, bytes = arg(), arg()
  charge(owner, bytes - (call('HGET', P .. 'frontier_bytes', owner) or 0))
  if bytes == '0' then call('HDEL', P .. 'frontier_bytes', owner) else call('HSET', P .. 'frontier_bytes', owner, bytes) end
end
