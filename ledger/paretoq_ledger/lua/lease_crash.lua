-- Ends an attempt whose solver process died while its worker lived. No other job shares that crash.
-- args: token, cause
end_lease(args.token, function(job) recover_from_crash(job, false, args.cause) end)
