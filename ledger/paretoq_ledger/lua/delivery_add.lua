-- Makes the delivery of a frontier's event, unless it was made before. The remaining arguments are pairs of facts.
local id, owner, hook = arg(), arg(), arg()
local event, subject, facts = arg(), arg(), {}
while more() do
  local name = arg()
  facts[name] = arg()
end
if call('EXISTS', P .. 'delivery:' .. id) == 1 then return end
even_when_full()
emit(owner, hook, event, subject, facts, id)
