-- Makes a test event for each hook, and turns it on again if it was disabled.
-- args: owner, limits, subject, hooks
local refusal = refusal_of{bytes = DELIVERY_BYTES * #args.hooks}
if refusal then return named(refusal) end

local deliveries = {}
for _, hook in ipairs(args.hooks) do
  call('ZREM', disabled_key(args.owner), receiver_of(hook))
  local id = create_delivery{owner = args.owner, hook = hook, type = 'webhook.test', subject = args.subject}
  append(deliveries, show_delivery(id))
end
return named{verdict = 'accepted', deliveries = deliveries}
