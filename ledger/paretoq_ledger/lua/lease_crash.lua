-- Ends an attempt whose solver process died while its worker lived.
local token, cause = arg(), arg()
end_lease(token, function(job) lose(job, false, cause) end)
