-- Deletes what formats 1 and 2 kept of a frontier: the keys of its uid, and any further ones.
-- args: uid, further_keys
local stored = read(PREFIX .. 'shelf:' .. args.uid, {'frontier', 'bytes'})
for _, kind in ipairs({'shelf', 'pages', 'loose', 'holds', 'candidates', 'generations', 'summaries'}) do
  call('UNLINK', PREFIX .. kind .. ':' .. args.uid)
end
for _, key in ipairs(args.further_keys) do call('UNLINK', PREFIX .. key) end
if stored.bytes then charge(owner_in(stored.frontier), -stored.bytes) end
