-- A data set's `name` is "<owner>:<id>". A job or a batch lists the `ids` that it uses, with spaces between them.
local function dataset_key(name)
  return PREFIX .. 'dataset:' .. name
end

-- Its outline is written last.
local function dataset_exists(name)
  return call('HEXISTS', dataset_key(name), 'outline') == 1
end

local function refusal_if_dataset_is_missing(owner, ids)
  for _, id in ipairs(words(ids)) do
    if not dataset_exists(owner .. ':' .. id) then return {verdict = 'no_dataset'} end
  end
end

local function count_dataset_users(owner, ids, by)
  for _, id in ipairs(words(ids)) do
    local name = owner .. ':' .. id
    call('HINCRBY', dataset_key(name), 'users', by)
    call('ZADD', PREFIX .. 'datasets', NOW, name)
  end
end

local function owner_in(name)
  return string.match(name, '^[^:]*')
end

local function delete_dataset(name)
  charge(owner_in(name), -read_number(dataset_key(name), 'bytes'))
  call('UNLINK', dataset_key(name))
  call('ZREM', PREFIX .. 'datasets', name)
  call('ZREM', PREFIX .. 'uploads', name)
end
