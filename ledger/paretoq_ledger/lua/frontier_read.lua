-- A frontier's record and the large parts asked for, all from one instant.
local key = P .. 'frontier:' .. arg()
local frontier = read(key, {'uid', 'settings', 'revision', 'created', 'generation', 'next_run', 'carry', 'run_job',
  'run_trigger', 'run_created', 'run_status', 'run_finished', 'run_error', 'run_message'})
if not frontier.uid then return false end
if frontier.run_job and not frontier.run_status then
  frontier.run_status = call('HGET', P .. 'job:' .. frontier.run_job, 'status')
end
while more() do
  local part = arg()
  if part == 'candidates' then
    frontier[part] = call('HVALS', P .. 'candidates:' .. frontier.uid)
  elseif part == 'generations' or part == 'summaries' then
    frontier[part] = call('HGET', P .. part .. ':' .. frontier.uid, frontier.generation or 0)
  else
    frontier[part] = call('HGET', key, part)
  end
end
frontier.candidate_count, frontier.now = call('HLEN', P .. 'candidates:' .. frontier.uid), NOW
return named(frontier)
