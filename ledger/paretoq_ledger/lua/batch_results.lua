-- The outcomes of a batch's jobs from `first` on, as many as fit a modest reply.
local id, first, last = arg(), tonumber(arg()), tonumber(arg())
local page, bytes = {}, 0
for n = first, last - 1 do
  local job = read(string.format('%sjob:%s-%d', P, id, n), {'status', 'custom_id', 'error', 'message', 'chunks', 'size', 'out:0'})
  page[#page + 1] = named(job)
  bytes = bytes + tonumber(job.size or 0)
  if bytes > 2000000 then break end
end
return page
