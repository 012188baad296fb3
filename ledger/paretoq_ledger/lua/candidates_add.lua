-- Adds or replaces candidates, all or none, if the settings that they were checked against still stand.
local name, uid, revision, most, job, receipt = arg(), arg(), arg(), tonumber(arg()), arg(), arg()
local function added(answer)
  local before, after, queued = unpack(words(answer))
  return named{verdict = 'added', before = before, after = after, job = queued and call('EXISTS', P .. 'job:' .. queued) == 1 and show(queued)}
end
if answered(receipt) then return added(answered(receipt)) end
local now = call('HMGET', P .. 'frontier:' .. name, 'uid', 'revision')
if now[1] ~= uid or now[2] ~= revision then return named{verdict = 'changed'} end
local key, fields = P .. 'candidates:' .. uid, {}
while more() do fields[#fields + 1] = arg() end
local before = call('HLEN', key)
if before + #fields / 2 > most then
  local after = before
  for at = 1, #fields, 2 do after = after + 1 - call('HEXISTS', key, fields[at]) end
  if after > most then return named{verdict = 'too_many'} end
end
bulk('HSET', key, fields)
if job ~= '' and call('EXISTS', P .. 'job:' .. job) == 0 then create_recomputation(job, name, 'manual') end
return added(remember(receipt, string.format('%d %d %s', before, call('HLEN', key), job)))
