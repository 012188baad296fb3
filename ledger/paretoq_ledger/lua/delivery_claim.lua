-- Takes deliveries that are due. Each is due again after `timeout_ms`, unless its attempt is recorded first.
-- args: timeout_ms, most_for_receiver, most_for_owner, under_way
-- `under_way` counts the caller's attempts, by owner and by "<owner>:<receiver>".
local MOST_OWNERS = 100
local claimed = {}

local function due_in(key, most)
  if most <= 0 then return {} end
  return members_up_to(PREFIX .. key, NOW, most)
end

local function start_attempt(owner, receiver, id)
  local due_again = NOW + args.timeout_ms
  schedule_delivery(owner, receiver, id, due_again)
  call('HINCRBY', delivery_key(id), 'attempts', 1)
  write(delivery_key(id), {tried = NOW, due = due_again})
  append(claimed, show_delivery(id))
end

local function claim_for(owner)
  local free_for_owner = args.most_for_owner - (args.under_way[owner] or 0)
  if free_for_owner <= 0 then return end
  for _, receiver in ipairs(due_in('outbox:' .. owner, args.most_for_owner)) do
    local name = owner .. ':' .. receiver
    local free_for_receiver = args.most_for_receiver - (args.under_way[name] or 0)
    for _, id in ipairs(due_in('outbox:' .. name, math.min(free_for_owner, free_for_receiver))) do
      allow_writes_when_full()
      if not fail_if_disabled(owner, receiver, id) then
        start_attempt(owner, receiver, id)
        free_for_owner = free_for_owner - 1
      end
    end
  end
end

for _, owner in ipairs(due_in('outbox', MOST_OWNERS)) do claim_for(owner) end
return claimed
