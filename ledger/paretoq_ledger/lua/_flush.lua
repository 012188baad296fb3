-- What every script does last: the writes that it put off, and waking whoever waits.
local function remove_empty_subqueues()
  for key, subqueue in pairs(shortened_subqueues) do
    if not exists(key) then remove_subqueue(subqueue.queue, subqueue.owner, subqueue.name) end
  end
end

local function write_index_changes()
  for key, changes in pairs(index_changes) do
    local added = {}
    local removed = {}
    for id, sequence in pairs(changes) do
      if sequence then
        append(added, sequence)
        append(added, id)
      else
        append(removed, id)
      end
    end
    bulk('ZREM', key, removed)
    bulk('ZADD', key, added)
  end
end

local function write_counters()
  for key, fields in pairs(increments) do
    for field, by in pairs(fields) do
      if by ~= 0 then call('HINCRBY', PREFIX .. key, field, digits(by)) end
    end
  end
end

local function finish_batch_if_done(id)
  local key = batch_key(id)
  local batch = read(key, {'queued', 'running', 'owner', 'datasets', 'webhook'})
  if batch.queued + (batch.running or 0) > 0 then return end

  write(key, {status = 'finished', finished = NOW})
  call('ZADD', PREFIX .. 'finished', NOW, 'batch:' .. id)
  count_dataset_users(batch.owner, batch.datasets, -1)
  append(became_final, id)
  if not batch.webhook then return end

  create_delivery{
    owner = batch.owner,
    hook = batch.webhook,
    type = 'batch.finished',
    subject = 'batch:' .. id,
    facts = read(key, {'total', 'succeeded', 'failed', 'cancelled'}),
  }
  call('HDEL', key, 'webhook')
end

-- The ids with spaces between them. After a lone job's may come a line feed and its result, to save reading that.
local function announcement()
  local result = #became_final == 1 and small_results[became_final[1]]
  return table.concat(became_final, ' ') .. (result and '\n' .. result or '')
end

local function flush()
  remove_empty_subqueues()
  write_index_changes()
  write_counters()
  for id in pairs(changed_batches) do finish_batch_if_done(id) end
  -- All is written by now, so a user who may not publish must still get the reply.
  if #became_final > 0 then redis.pcall('PUBLISH', PREFIX .. 'finished', announcement()) end
end
