-- Accepts a job: its record, its idempotency key, its place in the queue and its ticket, all or none.
local id, owner, key, fingerprint, terms = arg(), arg(), arg(), arg(), arg()
local tool, version, queue, datasets, limit, priority, webhook, input = arg(), arg(), arg(), arg(), arg(), arg(), arg(), arg()
local verdict, earlier = replay(key, fingerprint)
if verdict then return named{verdict = verdict, job = earlier and show(earlier)} end
if call('EXISTS', P .. 'job:' .. id) == 0 then
  local bytes = job_bytes(#input, webhook)
  verdict = refusal(terms, owner, bytes, 1) or (missing_dataset(owner, datasets) and 'no_dataset')
  if verdict then return named{verdict = verdict} end
  create(id, owner, tool, queue, bytes, 'version', version, 'input', input, 'limit', limit, 'datasets', datasets,
    'idempotency', key, 'priority', priority, unpack(named{webhook = webhook ~= '' and webhook}))
  use_datasets(owner, datasets, 1)
  if key ~= '' then call('SET', P .. key, fingerprint .. ' ' .. id) end
end
return named{verdict = 'accepted', job = show(id)}
