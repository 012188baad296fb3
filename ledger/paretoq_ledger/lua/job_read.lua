-- A job, with its result if that is one chunk.
return show(arg(), true)
