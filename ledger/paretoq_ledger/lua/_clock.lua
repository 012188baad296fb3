-- Redis's clock may jump. A scheduler looks at it twice a second, and notes any longer gap than this between two looks.
-- A gap counts for nothing: no job grows older in it, and no attempt is charged for it.
local GAP_MS = 60000

-- The time that lies `ms` back, leaving the gaps out.
local function time_ago(ms)
  local last_look = tonumber(call('GET', PREFIX .. 'clock') or NOW)
  local time = NOW
  if NOW - last_look > GAP_MS then time = last_look end

  local gaps = call('ZREVRANGE', PREFIX .. 'gaps', 0, -1, 'WITHSCORES')
  for at = 1, #gaps, 2 do
    local gap_start = tonumber(gaps[at])
    local gap_end = tonumber(gaps[at + 1])
    if time - ms >= gap_end then break end
    ms = ms - math.max(time - gap_end, 0)
    time = math.min(time, gap_start)
  end
  return time - ms
end

-- The time since an attempt was last heard of. That is moments, unless the clock has jumped, and then it is 0.
local function time_since(heard)
  local ms = NOW - heard
  if ms < 0 or ms > GAP_MS then return 0 end
  return ms
end
