-- Shared by every script. ARGV[1] is the key prefix; keys.py describes the keys.
local P = ARGV[1]
local call, unpack = redis.call, unpack or table.unpack

local stored_format = call('GET', P .. 'format')
if not stored_format then
  call('SET', P .. 'format', FORMAT)
elseif (tonumber(stored_format) or math.huge) > FORMAT then
  return redis.error_reply('NEWERFORMAT ' .. stored_format)
elseif tonumber(stored_format) < FORMAT then
  return redis.error_reply('OLDERFORMAT ' .. stored_format)
end

local clock = call('TIME')
local NOW = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- The script's own arguments, in order.
local taken = 1
local function arg()
  taken = taken + 1
  return ARGV[taken]
end
local function more()
  return taken < #ARGV
end

local function words(text)
  local list = {}
  for word in string.gmatch(text or '', '%S+') do list[#list + 1] = word end
  return list
end

-- Redis drops a table's names from a reply, so they are sent beside the values. replies.py puts them back.
local function named(fields)
  local flat = {}
  for name, value in pairs(fields) do
    if value then
      flat[#flat + 1] = name
      flat[#flat + 1] = value
    end
  end
  return flat
end

-- Those of a hash's fields that exist, by name.
local function read(key, names)
  local values, fields = call('HMGET', key, unpack(names)), {}
  for at = 1, #names do
    if values[at] then fields[names[at]] = values[at] end
  end
  return fields
end

-- One command over a list of any length, in slices that Lua's stack can hold.
local function bulk(command, key, list)
  for first = 1, #list, 2000 do call(command, key, unpack(list, first, math.min(first + 1999, #list))) end
end

-- Counters are added up here and written once, when the script ends.
local increments = {}
local function count(key, field, by)
  increments[key] = increments[key] or {}
  increments[key][field] = (increments[key][field] or 0) + by
end

-- Out of memory, Redis lets a script write only if its first write is a removal. This is one, for a script that frees
-- memory, or that must go on for others to free it.
local function even_when_full()
  call('DEL', P .. 'nothing')
end
