-- A job, with its result if that is one chunk.
-- args: id
return show_job(args.id, true)
