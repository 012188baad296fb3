-- A job, with its result if that is one chunk.
local id = arg()
local job = show(id)
return {job, job[13] == '1' and call('HGET', P .. 'job:' .. id, 'out:0')}
