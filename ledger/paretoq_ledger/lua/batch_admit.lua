-- Whether a batch is worth staging: not if its idempotency key is known, or the queues have no room for it.
local idempotency, fingerprint, room, total = arg(), arg(), tonumber(arg()), tonumber(arg())
local verdict, earlier = replay(idempotency, fingerprint)
return named{verdict = verdict or (depth() + total > room and 'full' or 'new'), id = earlier}
