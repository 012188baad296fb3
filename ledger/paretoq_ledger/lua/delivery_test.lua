-- Emits a test event to each of the hooks that follow.
local owner, terms, subject = arg(), arg(), arg()
local refused = refusal(terms, owner, JOB_BYTES, 0)
if refused then return named{verdict = refused} end
local deliveries = {}
while more() do deliveries[#deliveries + 1] = show_delivery(emit(owner, arg(), 'webhook.test', subject, {})) end
return named{verdict = 'accepted', deliveries = deliveries}
