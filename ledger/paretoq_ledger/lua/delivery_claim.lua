-- Takes deliveries that are due, and makes them due again once an attempt must be over. The remaining arguments are
-- pairs of an owner or "<owner>:<receiver>" and how many attempts the caller has under way for it.
local again_ms, for_receiver, for_owner, busy, claimed = tonumber(arg()), tonumber(arg()), tonumber(arg()), {}, {}
while more() do
  local who = arg()
  busy[who] = tonumber(arg())
end
local function due(key, most)
  return most > 0 and call('ZRANGEBYSCORE', P .. key, '-inf', NOW, 'LIMIT', 0, most) or {}
end
for _, owner in ipairs(due('outbox', 100)) do
  local room = for_owner - (busy[owner] or 0)
  for _, receiver in ipairs(due('outbox:' .. owner, room > 0 and for_owner or 0)) do
    local who = owner .. ':' .. receiver
    for _, id in ipairs(due('outbox:' .. who, math.min(room, for_receiver - (busy[who] or 0)))) do
      even_when_full()
      if call('ZSCORE', disabled_key(owner), receiver) then
        refuse_delivery(owner, receiver, id)
      else
        schedule_delivery(owner, receiver, id, NOW + again_ms)
        call('HINCRBY', P .. 'delivery:' .. id, 'attempts', 1)
        call('HSET', P .. 'delivery:' .. id, 'tried', NOW, 'due', NOW + again_ms)
        room, claimed[#claimed + 1] = room - 1, show_delivery(id)
      end
    end
  end
end
return claimed
