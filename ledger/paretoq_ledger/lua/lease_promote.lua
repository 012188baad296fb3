-- Marks a job of this attempt as long. It moves to that queue when the attempt hands it back.
-- args: token, id
local job = load_if_held(args.id, args.token)
allow_writes_when_full()
if job then call('HSET', job.key, 'queue', 'long') end
