-- Deletes what formats 1 and 2 kept of a frontier: the keys of its uid, and the further keys that follow.
local uid = arg()
local name, bytes = unpack(call('HMGET', P .. 'shelf:' .. uid, 'frontier', 'bytes'))
for _, kind in ipairs({'shelf', 'pages', 'loose', 'holds', 'candidates', 'generations', 'summaries'}) do
  call('UNLINK', P .. kind .. ':' .. uid)
end
while more() do call('UNLINK', P .. arg()) end
if bytes then charge(string.match(name, '^[^:]*'), -bytes) end
