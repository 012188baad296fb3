-- Writes one chunk of a large result, if there is free memory for all that is still to come.
-- Readers see none of it until the job has succeeded. With no chunk, this only answers.
-- args: token, id, number, bytes_to_come, chunk
local job = load_if_held(args.id, args.token)
if not job then return 'gone' end
if args.number < job.staged then return 'staged' end
if footprint(args.bytes_to_come) > free_bytes_for_results(job.owner) then return 'no_memory' end

if args.chunk then
  local chunk = bytes_of(args.chunk)
  call('HSET', job.key, result_chunk_field(args.number), chunk, 'staged', args.number + 1)
  add_job_bytes(job, footprint(#chunk))
end
return 'staged'
