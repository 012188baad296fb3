-- args: ids
local deliveries = {}
for _, id in ipairs(args.ids) do append(deliveries, show_delivery(id)) end
return deliveries
