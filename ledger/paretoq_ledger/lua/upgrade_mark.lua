-- Moves the store's format on.
-- args: format
allow_writes_when_full()
call('SET', PREFIX .. 'format', args.format)
