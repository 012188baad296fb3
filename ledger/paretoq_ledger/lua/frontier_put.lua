-- Creates a frontier or replaces its settings. An unchanged schedule keeps its due time, so no run is skipped.
local owner, name, uid, settings, criteria, schedule, next_run = arg(), arg(), arg(), arg(), arg(), arg(), arg()
local importing, receipt, member = arg() == '1', arg(), owner .. ':' .. name
local key = P .. 'frontier:' .. member
local old = call('HMGET', key, 'uid', 'criteria', 'schedule', 'settings')
if importing and old[1] == uid then return 'created' end
if importing and (old[1] or answered(receipt)) then
  call('UNLINK', P .. 'candidates:' .. uid, P .. 'generations:' .. uid, P .. 'summaries:' .. uid)
  return answered(receipt) or 'exists'
end
if old[1] and old[2] ~= criteria then
  if call('EXISTS', P .. 'candidates:' .. old[1]) == 1 then return 'has_candidates' end
  call('HDEL', key, 'archive', 'standing', 'carry')
end
call('HSET', key, 'uid', old[1] or uid, 'settings', settings, 'criteria', criteria, 'schedule', schedule)
call('HSETNX', key, 'created', NOW)
if old[4] ~= settings then call('HINCRBY', key, 'revision', 1) end -- a new revision restarts a running job
call('ZADD', P .. 'frontiers:' .. owner, 0, name)
if next_run == '' then
  call('ZREM', P .. 'schedules', member)
  call('HDEL', key, 'next_run')
elseif old[3] ~= schedule then
  call('ZADD', P .. 'schedules', next_run, member)
  call('HSET', key, 'next_run', next_run)
end
while more() do call('HSET', key, arg(), arg()) end
for _, part in ipairs({'candidates:', 'generations:', 'summaries:'}) do call('PERSIST', P .. part .. uid) end
return remember(receipt, old[1] and 'replaced' or 'created')
