-- The identity of the service's database, which becomes `id` if there is none. An empty `id` only asks.
-- One that may replace another does so only while no worker or scheduler runs, since those would be using the other.
local id, may_replace = arg(), arg() == '1'
local bound = call('GET', P .. 'database')
if id == '' or bound == id then return bound end
local function live(role) return call('ZCOUNT', P .. role, NOW, '+inf') end
if bound and not (may_replace and live('workers') + live('schedulers') == 0) then return bound end
even_when_full()
call('SET', P .. 'database', id)
return id
