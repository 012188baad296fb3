-- An owner's quota, and what it stores beside its frontiers. With no terms, this is for a job's result.
local owner, terms = arg(), arg()
if terms ~= '' then publish_terms(terms) end
local quota = terms == '' and limits().owner_bytes * QUOTA_FOR_RESULTS or limits(terms).owner_bytes
return named{
  quota = quota < math.huge and string.format('%.0f', quota),
  used = stored_by(owner) - (call('HGET', P .. 'frontier_bytes', owner) or 0),
}
