-- An owner's newest jobs before a place, merged from the indexes of the statuses and tools asked for.
local owner, before, limit, statuses, tools = arg(), arg(), tonumber(arg()), words(arg()), words(arg())
local found = {}
for _, status in ipairs(statuses) do
  for _, tool in ipairs(tools) do
    for _, id in ipairs(call('ZREVRANGEBYSCORE', index(owner, status, tool), before, '-inf', 'LIMIT', 0, limit)) do
      local place = call('HGET', P .. 'job:' .. id, 'place')
      if place then found[#found + 1] = {tonumber(place), id} end
    end
  end
end
table.sort(found, function(a, b) return a[1] > b[1] end)
local page = {}
for n = 1, math.min(limit, #found) do page[n] = named{place = found[n][1], job = show(found[n][2])} end
return page
