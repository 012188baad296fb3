-- Replaces Celery messages that were lost, and replies with their number.
local published = 0
for _, queue in ipairs(QUEUES) do published = published + publish_missing_messages(queue) end
return published
