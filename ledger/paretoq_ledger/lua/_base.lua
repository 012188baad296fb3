-- Every script runs after the files whose names start with _, in the order that store.py gives.
-- keys.py describes the keys and their fields.
local PREFIX = ARGV[1]
local args = cjson.decode(ARGV[2])
local call = redis.call
local unpack = unpack or table.unpack

local stored_format = call('GET', PREFIX .. 'format')
if not stored_format then
  call('SET', PREFIX .. 'format', FORMAT)
elseif (tonumber(stored_format) or math.huge) > FORMAT then
  return redis.error_reply('NEWERFORMAT ' .. stored_format)
elseif tonumber(stored_format) < FORMAT then
  return redis.error_reply('OLDERFORMAT ' .. stored_format)
end

local clock = call('TIME')
local NOW = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- JSON cannot hold raw bytes. Such an argument is sent beside `args`, which has only its position.
local function bytes_of(argument)
  return ARGV[argument]
end

-- Lua would write a large number with an exponent.
local function digits(number)
  return string.format('%.0f', number)
end

local function append(list, value)
  list[#list + 1] = value
end

local function words(text)
  local list = {}
  for word in string.gmatch(text or '', '%S+') do append(list, word) end
  return list
end

-- A table as name, value, name, value: the form of a hash's fields, and of a reply. False values are left out.
local function named(fields)
  local flat = {}
  local length = 0
  for name, value in pairs(fields) do
    if value then
      flat[length + 1] = name
      flat[length + 2] = value
      length = length + 2
    end
  end
  return flat
end

-- Those of a hash's fields that exist, by name.
local function read(key, names)
  local values = call('HMGET', key, unpack(names))
  local fields = {}
  for at = 1, #names do
    if values[at] then fields[names[at]] = values[at] end
  end
  return fields
end

-- A hash's field as a number, or 0.
local function read_number(key, name)
  return tonumber(call('HGET', key, name) or 0)
end

local function write(key, fields)
  call('HSET', key, unpack(named(fields)))
end

local function exists(...)
  return call('EXISTS', ...) > 0
end

-- Up to `most` members of a sorted set, from the lowest score up to `highest`.
local function members_up_to(key, highest, most)
  return call('ZRANGEBYSCORE', key, '-inf', highest, 'LIMIT', 0, most)
end

local function all_members(key)
  return call('ZRANGE', key, 0, -1)
end

local function lowest_score(key)
  return call('ZRANGE', key, 0, 0, 'WITHSCORES')[2]
end

-- One command over a list of any length, in slices that Lua's stack can hold.
local function bulk(command, key, list)
  local SLICE = 2000
  for first = 1, #list, SLICE do
    local last = math.min(first + SLICE - 1, #list)
    call(command, key, unpack(list, first, last))
  end
end

-- Counters are added up here, by key and field. _flush.lua writes them once, when the script ends.
local increments = {}
local function count(key, field, by)
  increments[key] = increments[key] or {}
  increments[key][field] = (increments[key][field] or 0) + by
end

-- Out of memory, Redis lets a script write only if its first write is a removal. This is one.
-- It is for a script that frees memory, or that must go on so that others can free it.
local function allow_writes_when_full()
  call('DEL', PREFIX .. 'nothing')
end
