-- Writes fields of a frontier that is being imported. They expire unless frontier_put adopts them.
local key, fields = P .. arg(), {}
while more() do fields[#fields + 1] = arg() end
bulk('HSET', key, fields)
call('EXPIRE', key, 3600)
