-- Whether a batch is worth staging: not if its idempotency key is known, or the queues have no room for it.
local idempotency, fingerprint, room, total = arg(), arg(), tonumber(arg()), tonumber(arg())
return replay(idempotency, fingerprint) or {depth() + total > room and 'full' or 'new'}
