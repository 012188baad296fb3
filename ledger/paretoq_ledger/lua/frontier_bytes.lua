-- Records the bytes that owners' frontiers have in the database. They count as part of the owners' usage.
-- args: by_owner
local key = PREFIX .. 'frontier_bytes'
allow_writes_when_full()
for owner, bytes in pairs(args.by_owner) do
  charge(owner, bytes - read_number(key, owner))
  if bytes == 0 then
    call('HDEL', key, owner)
  else
    call('HSET', key, owner, digits(bytes))
  end
end
