-- Deletes a bounded slice of what has outlived its retention. The reply is 1 if there may be more, and else 0.
-- args: retention_ms, abandoned_ms, dataset_ms
local deletions_left = 1000

local function delete_idempotency_key(key)
  if key and key ~= '' then call('DEL', PREFIX .. key) end
end

-- A job that was never accepted is in its sub-queue, and in no index.
local function delete_job(id, was_accepted)
  deletions_left = deletions_left - 1
  local job = read(job_key(id), {'owner', 'status', 'tool', 'idempotency', 'bytes'})
  if not job.owner then return end

  if was_accepted then
    call('ZREM', index_key(job.owner, job.status, job.tool), id)
    count('counts', job.status .. ' ' .. job.tool, -1)
  else
    dequeue(load_job(id))
  end
  call('UNLINK', job_key(id))
  charge(job.owner, -(job.bytes or 0))
  delete_idempotency_key(job.idempotency)
end

-- The batch vanishes for readers at once, and its jobs follow from the last to the first. Says whether all are gone.
local function delete_batch(id, was_accepted)
  local key = batch_key(id)
  local batch = read(key, {'owner', 'total', 'idempotency', 'bytes'})
  if not batch.owner then return true end
  call('ZREM', PREFIX .. 'batches:' .. batch.owner, id)
  delete_idempotency_key(batch.idempotency)
  call('HDEL', key, 'status', 'idempotency', 'bytes')
  charge(batch.owner, -(batch.bytes or 0))

  local jobs_left = tonumber(batch.total)
  while jobs_left > 0 and deletions_left > 0 do
    jobs_left = jobs_left - 1
    delete_job(id_in_batch(id, jobs_left), was_accepted)
  end
  if jobs_left > 0 then
    call('HSET', key, 'total', jobs_left)
    return false
  end
  call('DEL', key)
  return true
end

local function older_than(name, age_ms, most)
  return members_up_to(PREFIX .. name, time_ago(age_ms), most)
end

for _, entry in ipairs(older_than('finished', args.retention_ms, deletions_left)) do
  local kind, id = string.match(entry, '^(%a+):(.*)$')
  if kind == 'job' then
    delete_job(id, true)
  elseif kind == 'delivery' then
    delete_delivery(id)
    deletions_left = deletions_left - 1
  elseif not delete_batch(id, true) then
    break
  end
  call('ZREM', PREFIX .. 'finished', entry)
  if deletions_left <= 0 then break end
end

for _, id in ipairs(older_than('staging', args.abandoned_ms, 10)) do
  if delete_batch(id, false) then call('ZREM', PREFIX .. 'staging', id) end
end

for _, name in ipairs(older_than('datasets', args.dataset_ms, 100)) do
  call('ZREM', PREFIX .. 'datasets', name) -- a removal first, which a full Redis allows
  if read_number(dataset_key(name), 'users') > 0 then
    call('ZADD', PREFIX .. 'datasets', NOW, name)
  else
    delete_dataset(name)
  end
end

for _, name in ipairs(older_than('uploads', args.abandoned_ms, 100)) do delete_dataset(name) end
return deletions_left <= 0 and 1 or 0
