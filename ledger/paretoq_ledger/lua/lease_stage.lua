-- Writes one chunk of a large result, if the `left` bytes that are still to come have room. Readers see none of it
-- until the job has succeeded. With no chunk, it only answers.
local token = arg()
local job, number, left, chunk = held(arg(), token), tonumber(arg()), tonumber(arg()), arg()
if not job then return 'gone' end
if number < job.staged then return 'staged' end
if footprint(left) > room_for_results(job.owner) then return 'no_room' end
if chunk ~= '' then
  call('HSET', job.key, string.format('out:%d', number), chunk, 'staged', number + 1, 'bytes', job.bytes + footprint(#chunk))
  charge(job.owner, footprint(#chunk))
end
return 'staged'
