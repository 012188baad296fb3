-- `args.idempotency` has a request's `key` and `fingerprint`, if its caller sent an Idempotency-Key.

-- If the key is known: the verdict on the request, with the id of what the first one made.
local function earlier_request()
  local stored = args.idempotency and call('GET', PREFIX .. args.idempotency.key)
  if not stored then return nil end
  local fingerprint, id = unpack(words(stored))
  if fingerprint ~= args.idempotency.fingerprint then return {verdict = 'mismatch'} end
  return {verdict = 'replayed', id = id}
end

-- `record_key` is that of the job or batch, which takes the idempotency key with it when it is deleted.
local function remember_request(record_key, id)
  if not args.idempotency then return end
  call('SET', PREFIX .. args.idempotency.key, args.idempotency.fingerprint .. ' ' .. id)
  call('HSET', record_key, 'idempotency', args.idempotency.key)
end
