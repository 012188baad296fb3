-- Deletes a frontier with its candidates, history and schedule.
local owner, name = arg(), arg()
local key = P .. 'frontier:' .. owner .. ':' .. name
local uid = call('HGET', key, 'uid')
if not uid then return 0 end
call('UNLINK', key, P .. 'candidates:' .. uid, P .. 'generations:' .. uid, P .. 'summaries:' .. uid)
call('ZREM', P .. 'frontiers:' .. owner, name)
call('ZREM', P .. 'schedules', owner .. ':' .. name)
return 1
