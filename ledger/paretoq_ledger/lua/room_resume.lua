-- Queues the parked jobs whose results now have room, with a margin so that they do not just come back. Those that
-- have waited too long fail. The reply is how many did either.
local patience_ms, moved = tonumber(arg()), 0
for _, owner in ipairs(call('ZRANGE', P .. 'parked', 0, -1)) do
  local key, room = P .. 'parked:' .. owner, room_for_results(owner)
  for _, id in ipairs(call('ZRANGE', key, 0, 499)) do
    local needs, parked = unpack(call('HMGET', P .. 'job:' .. id, 'needs', 'parked'))
    if not needs then
      call('ZREM', key, id)
    elseif needs * 1.25 <= room then
      room, moved = room - needs * 1.25, moved + 1
      call('ZREM', key, id)
      call('HDEL', P .. 'job:' .. id, 'needs')
      enqueue(load(id))
    elseif tonumber(parked) <= ago(patience_ms) then
      moved = moved + 1
      fail_for_room(load(id), needs, 'and there was no room for an hour; delete finished work or prune a frontier, then send it again')
    end
  end
  if call('EXISTS', key) == 0 then call('ZREM', P .. 'parked', owner) end
end
return moved
