-- Emits a test event to each of the hooks that follow.
local owner, terms, subject = arg(), arg(), arg()
local refused = refusal(terms, owner, DELIVERY_BYTES * (#ARGV - taken), 0)
if refused then return named{verdict = refused} end
local deliveries = {}
while more() do
  local hook = arg()
  call('ZREM', disabled_key(owner), receiver_of(hook))
  deliveries[#deliveries + 1] = show_delivery(emit(owner, hook, 'webhook.test', subject, {}))
end
return named{verdict = 'accepted', deliveries = deliveries}
