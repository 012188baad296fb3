-- Whether something large is worth sending: not if its idempotency key is known, or a limit would refuse it.
-- args: owner, limits, bytes, jobs, copies, idempotency
local work = {bytes = args.bytes, jobs = args.jobs, copies = args.copies}
return named(earlier_request() or refusal_of(work) or {verdict = 'new'})
