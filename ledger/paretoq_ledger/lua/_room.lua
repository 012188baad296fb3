-- How much may be stored. `usage` counts what each owner keeps, and Redis says how full it is. New work stops at the
-- API's terms. Results may go further, so that accepted work can end, but stop short of what Redis would refuse.
local QUOTA_FOR_RESULTS = 1.1

local function charge(owner, bytes)
  count('usage', owner, bytes)
end

local function stored_by(owner)
  return tonumber(call('HGET', P .. 'usage', owner) or 0) + ((increments.usage or {})[owner] or 0)
end

-- `text` is what admission.py sends. Workers go by the last that an API sent. A limit that does not apply is infinite.
local known_limits
local function limits(text)
  if known_limits then return known_limits end
  local terms = words(text or call('GET', P .. 'terms') or '0.7 0 0 0 0')
  local share, owner_share = tonumber(terms[1]), tonumber(terms[2])
  local function limit(number) return tonumber(number) > 0 and tonumber(number) or math.huge end
  local info = redis.pcall('INFO', 'memory')
  local function figure(name) return tonumber(type(info) == 'string' and string.match(info, '\n' .. name .. ':(%d+)') or 0) end
  local ceiling = limit(figure('maxmemory') > 0 and figure('maxmemory') or figure('total_system_memory'))
  known_limits = {
    used = figure('used_memory'),
    for_work = ceiling * share,
    for_results = ceiling * math.min((1 + share) / 2, 0.95),
    depth = limit(terms[3]),
    may_evict = type(info) == 'string' and string.find(info, 'maxmemory_policy:allkeys', 1, true),
    allows_volatile = terms[6] == '1',
    owner_jobs = limit(terms[4]),
    owner_bytes = tonumber(terms[5]) > 0 and tonumber(terms[5]) or ceiling * share * limit(owner_share),
  }
  return known_limits
end

local function waiting_of(owner)
  local total = 0
  for _, name in ipairs(call('HKEYS', P .. 'counts')) do
    local tool = string.match(name, '^queued (.*)')
    if tool then total = total + call('ZCARD', P .. 'index:' .. owner .. ':queued:' .. tool) end
  end
  return total
end

local function depth()
  local counts, total = call('HGETALL', P .. 'counts'), 0
  for at = 1, #counts, 2 do
    if string.sub(counts[at], 1, 7) == 'queued ' then total = total + counts[at + 1] end
  end
  return total
end

local function publish_terms(terms)
  if call('GET', P .. 'terms') ~= terms then
    even_when_full()
    call('SET', P .. 'terms', terms)
  end
end

local function keeps_no_log()
  local info = redis.pcall('INFO', 'persistence')
  return type(info) == 'string' and string.find(info, 'aof_enabled:0', 1, true)
end

-- Why new work may not come in, as a verdict and its figures, or nil. `copies` is how often Redis holds it on the way.
local function refusal(terms, owner, bytes, jobs, copies)
  publish_terms(terms)
  local most = limits(terms)
  if not most.allows_volatile and (most.may_evict or keeps_no_log()) then return 'volatile' end
  if jobs > 0 and depth() + jobs > most.depth then return string.format('full %.0f', most.depth) end
  if jobs > 0 and most.owner_jobs < math.huge and waiting_of(owner) + jobs > most.owner_jobs then
    return string.format('owner_jobs %.0f %.0f', most.owner_jobs, waiting_of(owner))
  end
  if stored_by(owner) + bytes > most.owner_bytes then
    return string.format('owner_bytes %.0f %.0f %.0f', most.owner_bytes, stored_by(owner), bytes)
  end
  if most.used + bytes * (copies or 1) > most.for_work then return 'memory' end
end

-- The bytes that an owner's results may still take, and the most that they ever could.
local function room_for_results(owner)
  local most = limits()
  local own = most.owner_bytes * QUOTA_FOR_RESULTS
  return math.min(most.for_results - most.used, own - stored_by(owner)), math.min(most.for_results, own)
end
