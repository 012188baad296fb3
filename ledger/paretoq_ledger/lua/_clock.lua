-- Redis's clock may jump. A scheduler looks at it twice a second, and a longer gap than this between two looks counts
-- for nothing: no job grows older in it, and no attempt is charged for it.
local GAP_MS = 60000

-- The time that lies so long ago, leaving the gaps out.
local function ago(ms)
  local seen = tonumber(call('GET', P .. 'clock') or NOW)
  local at = NOW - seen > GAP_MS and seen or NOW
  local gaps = call('ZREVRANGE', P .. 'gaps', 0, -1, 'WITHSCORES')
  for place = 1, #gaps, 2 do
    local start, ending = tonumber(gaps[place]), tonumber(gaps[place + 1])
    if at - ms >= ending then break end
    ms = ms - math.max(at - ending, 0)
    at = math.min(at, start)
  end
  return at - ms
end

-- The time since an attempt was last heard of, which is moments unless the clock has jumped.
local function since(heard)
  local ms = NOW - heard
  return ms > 0 and ms <= GAP_MS and ms or 0
end
