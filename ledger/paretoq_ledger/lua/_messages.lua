-- A Celery message names a queue and no job. It wakes a worker, which then claims whichever job is next.
-- So a lost message loses nothing, and counting the messages is all that it takes to replace it.
local QUEUES = {'short', 'batch', 'long'}
local MOST_MESSAGES = 64
local MESSAGE = '{"body":"[[\\"%s\\"],{},{}]","content-type":"application/json","content-encoding":"utf-8",'
  .. '"headers":{"lang":"py","task":"paretoq.claim","id":"%s"},'
  .. '"properties":{"delivery_tag":"%s","delivery_info":{"exchange":"","routing_key":"%s"}}}'

-- One for each job that waits, up to MOST_MESSAGES. Returns how many were missing.
local function publish_missing_messages(queue)
  local waiting = call('ZCARD', PREFIX .. 'waiting:' .. queue)
  if queue == 'long' then waiting = waiting + call('ZCARD', PREFIX .. 'waiting:parts') end
  if waiting == 0 then return 0 end

  local broker_key = PREFIX .. 'celery:' .. queue
  local missing = math.min(waiting, MOST_MESSAGES) - call('LLEN', broker_key)
  if missing <= 0 then return 0 end

  allow_writes_when_full()
  for _ = 1, missing do
    local id = digits(NOW) .. '-' .. digits(call('INCR', PREFIX .. 'sequence'))
    call('LPUSH', broker_key, string.format(MESSAGE, queue, id, id, queue))
  end
  return missing
end
