-- A frontier's record and the large parts asked for, all from one instant.
local key = P .. 'frontier:' .. arg()
local f = call('HMGET', key, 'uid', 'settings', 'revision', 'created', 'generation', 'next_run', 'carry', 'run_job',
  'run_trigger', 'run_created', 'run_status', 'run_finished', 'run_error', 'run_message')
if not f[1] then return false end
if f[8] and not f[11] then f[11] = call('HGET', P .. 'job:' .. f[8], 'status') end
local parts = {}
while more() do
  local part = arg()
  if part == 'candidates' then
    parts[#parts + 1] = call('HVALS', P .. 'candidates:' .. f[1])
  elseif part == 'generations' or part == 'summaries' then
    parts[#parts + 1] = call('HGET', P .. part .. ':' .. f[1], f[5] or 0)
  else
    parts[#parts + 1] = call('HGET', key, part)
  end
end
return {f, call('HLEN', P .. 'candidates:' .. f[1]), NOW, parts}
