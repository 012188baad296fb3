-- The outcomes of a batch's jobs from number `start` up to `stop`, or as many as fit a modest reply.
-- args: id, start, stop
local MOST_BYTES = 2000000
local FIELDS = {'status', 'custom_id', 'error', 'message', 'chunks', 'size', result_chunk_field(0)}

local page = {}
local bytes = 0
for number = args.start, args.stop - 1 do
  local job = read(job_key(id_in_batch(args.id, number)), FIELDS)
  append(page, named(job))
  bytes = bytes + (job.size or 0)
  if bytes > MOST_BYTES then break end
end
return page
