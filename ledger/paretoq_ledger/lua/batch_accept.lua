-- Makes a staged batch real, in one step.
-- args: id, owner, limits, idempotency, datasets, webhook, groups
-- A group has a tool, a queue, a priority, and the `numbers` of the jobs that share them.
local key = batch_key(args.id)
local batch = read(key, {'status', 'total', 'place', 'created'})
local accepted = named{verdict = 'accepted', id = args.id}
if batch.status == 'running' or batch.status == 'finished' then return accepted end

local refusal = earlier_request()
  or (batch.status ~= 'staging' and {verdict = 'lost'})
  or refusal_of{jobs = tonumber(batch.total)}
  or refusal_if_dataset_is_missing(args.owner, args.datasets)
if refusal then
  if batch.status then call('ZADD', PREFIX .. 'staging', 0, args.id) end -- so that retention clears it at once
  return named(refusal)
end

local function enqueue_group(group)
  local scores_and_ids = {}
  for _, number in ipairs(group.numbers) do
    append(scores_and_ids, string.format('%d', batch.place + number))
    append(scores_and_ids, id_in_batch(args.id, number))
  end
  bulk('ZADD', index_key(args.owner, 'queued', group.tool), scores_and_ids)
  bulk('ZADD', PREFIX .. 'waiting:' .. group.queue, scores_and_ids)

  local subqueue = subqueue_of{batch = args.id, created = batch.created, priority = group.priority}
  for _, queue in ipairs(queues_of{queue = group.queue}) do add_subqueue(queue, args.owner, subqueue) end
  count('counts', 'queued ' .. group.tool, #group.numbers)
  publish_missing_messages(group.queue)
end

call('ZREM', PREFIX .. 'staging', args.id)
for _, group in ipairs(args.groups) do enqueue_group(group) end
write(key, {status = 'running', queued = batch.total, datasets = args.datasets, webhook = args.webhook})
call('ZADD', PREFIX .. 'batches:' .. args.owner, batch.place, args.id)
count_dataset_users(args.owner, args.datasets, 1)
remember_request(key, args.id)
return accepted
