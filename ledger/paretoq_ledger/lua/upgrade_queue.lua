-- Format 1 had no sub-queues. This puts a slice of a queue's jobs into theirs.
-- The reply is the sequence number to go on after, if there was any job.
-- args: queue, after
local key = PREFIX .. 'waiting:' .. args.queue
local ids_and_scores = call('ZRANGEBYSCORE', key, '(' .. args.after, '+inf', 'WITHSCORES', 'LIMIT', 0, 1000)
allow_writes_when_full()
for at = 1, #ids_and_scores, 2 do
  local id = ids_and_scores[at]
  local job = load_job(id)
  if job then
    enqueue(job)
  else
    call('ZREM', key, id)
  end
end
return ids_and_scores[#ids_and_scores] or false
