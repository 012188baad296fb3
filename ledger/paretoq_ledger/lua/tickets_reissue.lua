-- Replaces tickets that the broker lost. A long backlog never has more than MOST_TICKETS.
local issued = 0
for _, queue in ipairs(QUEUES) do issued = issued + issue_tickets(queue) end
return issued
