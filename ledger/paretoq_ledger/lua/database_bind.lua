-- Replies with the identity of the service's database, which becomes `id` if there is none. With no id, it only asks.
-- One that may replace another does so only while no worker or scheduler runs, since those would be using the other.
-- args: id, may_replace
local recorded = call('GET', PREFIX .. 'database')
if not args.id or recorded == args.id then return recorded end

if recorded then
  local live_schedulers = call('ZCOUNT', PREFIX .. 'schedulers', NOW, '+inf')
  local is_in_use = #live_workers() + live_schedulers > 0
  if is_in_use or not args.may_replace then return recorded end
end

allow_writes_when_full()
call('SET', PREFIX .. 'database', args.id)
return args.id
