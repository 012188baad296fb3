-- How much may be stored. `usage` counts what each owner keeps, and Redis says how full it is.
-- New work stops at the API's limits. Results may go further, so that accepted work can end, but they stop short of
-- what Redis would refuse.
local QUOTA_FOR_RESULTS = 1.1
local MOST_MEMORY_SHARE = 0.95
local DEFAULT_LIMITS = '0.7 0 0 0 0'

local function charge(owner, bytes)
  count('usage', owner, bytes)
end

local function bytes_stored_by(owner)
  local in_this_script = (increments.usage or {})[owner] or 0
  return read_number(PREFIX .. 'usage', owner) + in_this_script
end

-- Empty where this user may not ask.
local function info_text(section)
  local info = redis.pcall('INFO', section)
  if type(info) ~= 'string' then return '' end
  return info
end

local function info_number(info, name)
  return tonumber(string.match(info, '\n' .. name .. ':(%d+)') or 0)
end

local function infinite_if_zero(number)
  if tonumber(number) > 0 then return tonumber(number) end
  return math.huge
end

-- `text` is from admission.py. Without it, the limits are those that an API last sent, as a worker needs them.
local limits_in_this_script
local function limits(text)
  if limits_in_this_script then return limits_in_this_script end

  text = text or call('GET', PREFIX .. 'terms') or DEFAULT_LIMITS
  local memory_share, owner_share, queue_depth, owner_jobs, owner_bytes, allows_volatile = unpack(words(text))

  local info = info_text('memory')
  local memory = info_number(info, 'maxmemory')
  if memory == 0 then memory = infinite_if_zero(info_number(info, 'total_system_memory')) end
  local memory_for_work = memory * memory_share

  owner_bytes = tonumber(owner_bytes)
  if owner_bytes == 0 then owner_bytes = memory_for_work * infinite_if_zero(owner_share) end

  limits_in_this_script = {
    memory_used = info_number(info, 'used_memory'),
    memory_for_work = memory_for_work,
    memory_for_results = memory * math.min((1 + memory_share) / 2, MOST_MEMORY_SHARE),
    may_evict = string.find(info, 'maxmemory_policy:allkeys', 1, true),
    allows_volatile = allows_volatile == '1',
    queue_depth = infinite_if_zero(queue_depth),
    owner_jobs = infinite_if_zero(owner_jobs),
    owner_bytes = owner_bytes,
  }
  return limits_in_this_script
end

local function store_limits(text)
  if call('GET', PREFIX .. 'terms') == text then return end
  allow_writes_when_full()
  call('SET', PREFIX .. 'terms', text)
end

-- For a reply, which leaves out a limit that does not apply.
local function if_finite(limit)
  return limit < math.huge and digits(limit)
end

local function index_key(owner, status, tool)
  return PREFIX .. 'index:' .. owner .. ':' .. status .. ':' .. tool
end

local function jobs_queued_by(owner)
  local total = 0
  for _, name in ipairs(call('HKEYS', PREFIX .. 'counts')) do
    local tool = string.match(name, '^queued (.*)')
    if tool then total = total + call('ZCARD', index_key(owner, 'queued', tool)) end
  end
  return total
end

local function jobs_queued()
  local counts = call('HGETALL', PREFIX .. 'counts')
  local total = 0
  for at = 1, #counts, 2 do
    if string.find(counts[at], '^queued ') then total = total + counts[at + 1] end
  end
  return total
end

local function could_lose_jobs()
  return limits().may_evict or string.find(info_text('persistence'), 'aof_enabled:0', 1, true)
end

local function too_many_jobs(owner)
  return {verdict = 'owner_jobs', limit = limits().owner_jobs, held = jobs_queued_by(owner)}
end

local function too_many_bytes(owner, bytes)
  return {verdict = 'owner_bytes', limit = digits(limits().owner_bytes), held = bytes_stored_by(owner), bytes = bytes}
end

-- Why new work may not come in, as a reply that admission.py turns into an error. nil if it may.
-- `work.copies` is how many times Redis holds its bytes while it stores them.
local function refusal_of(work)
  store_limits(args.limits)
  local most = limits(args.limits)
  local owner = args.owner
  local jobs = work.jobs or 0
  local bytes = work.bytes or 0

  if not most.allows_volatile and could_lose_jobs() then return {verdict = 'volatile'} end
  if jobs > 0 and jobs_queued() + jobs > most.queue_depth then return {verdict = 'full', limit = most.queue_depth} end
  if jobs > 0 and most.owner_jobs < math.huge and jobs_queued_by(owner) + jobs > most.owner_jobs then
    return too_many_jobs(owner)
  end
  if bytes_stored_by(owner) + bytes > most.owner_bytes then return too_many_bytes(owner, bytes) end
  if most.memory_used + bytes * (work.copies or 1) > most.memory_for_work then return {verdict = 'memory'} end
end

local function quota_for_results()
  return limits().owner_bytes * QUOTA_FOR_RESULTS
end

-- What an owner's results may still take.
local function free_bytes_for_results(owner)
  local free_memory = limits().memory_for_results - limits().memory_used
  local free_quota = quota_for_results() - bytes_stored_by(owner)
  return math.min(free_memory, free_quota)
end
