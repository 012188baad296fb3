-- A page of an owner's jobs, merged from the indexes of the statuses and tools: the newest first, or a batch's in order.
-- It looks at only so many. `next` in the reply is the sequence number to go on from.
-- args: owner, statuses, tools, limit, cursor, batch, single, find, is_exact
local find = args.find and string.lower(args.find)
local cursor = args.cursor and digits(args.cursor)

local most_rounds = 100
local round_size = args.limit + 1
if find then
  most_rounds = 10
  round_size = 500
end

local order = {command = 'ZREVRANGEBYSCORE', from = '+inf', to = '-inf', sign = -1}
if args.batch then
  local batch = read(batch_key(args.batch), {'place', 'total'})
  if not batch.place then return {} end
  order = {command = 'ZRANGEBYSCORE', from = batch.place, to = '(' .. digits(batch.place + batch.total), sign = 1}
  if cursor and args.cursor < tonumber(batch.place) then cursor = nil end
end

local indexes = {}
for _, status in ipairs(args.statuses) do
  for _, tool in ipairs(args.tools) do
    local key = index_key(args.owner, status, tool)
    local is_whole_id = find and not cursor and call('ZSCORE', key, find)
    if is_whole_id then return named{jobs = {show_job(find)}} end
    append(indexes, key)
  end
end

-- The next entries of all indexes together, in order. An index that has no more is dropped.
local function next_entries()
  local from = order.from
  if cursor then from = '(' .. cursor end

  local entries = {}
  local unfinished = {}
  for _, key in ipairs(indexes) do
    local flat = call(order.command, key, from, order.to, 'WITHSCORES', 'LIMIT', 0, round_size)
    for at = 1, #flat, 2 do append(entries, {id = flat[at], sequence = tonumber(flat[at + 1])}) end
    if #flat > 0 then append(unfinished, key) end
  end
  indexes = unfinished
  table.sort(entries, function(one, other) return order.sign * one.sequence < order.sign * other.sequence end)
  return entries
end

-- A custom id is stored as JSON, and `find` is escaped in the same way.
local function matches(id, custom_id)
  if not find then return true end
  if args.is_exact then return string.lower(custom_id or '') == '"' .. find .. '"' end
  if string.find(id, find, 1, true) then return true end
  if not custom_id or custom_id == 'null' then return false end
  local without_quotes = string.sub(custom_id, 2, -2)
  return string.find(string.lower(without_quotes), find, 1, true)
end

local jobs = {}
for _ = 1, most_rounds do
  local entries = next_entries()
  if #entries == 0 then return named{jobs = jobs} end

  for at = 1, math.min(round_size, #entries) do
    local entry = entries[at]
    local job = read(job_key(entry.id), {'place', 'batch', 'custom_id'})
    if args.single and job.batch then -- a batch's numbers are consecutive, so one step passes them all
      cursor = call('HGET', batch_key(job.batch), 'place') or job.place
      break
    end
    if job.place and matches(entry.id, job.custom_id) then
      if #jobs == args.limit then return named{jobs = jobs, next = cursor} end
      append(jobs, show_job(entry.id))
    end
    cursor = digits(entry.sequence)
  end
end
return named{jobs = jobs, next = cursor}
