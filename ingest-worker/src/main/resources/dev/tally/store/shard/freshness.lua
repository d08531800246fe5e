-- What the scripts that say how current a shard is share.

-- The shard has every record from before this time; 0 while any partition has yet to be read to its end.
local function freshness()
  local asOf
  for _, time in ipairs(listed.fresh and redis.call('HVALS', prefix .. 'fresh') or {}) do
    asOf = math.min(asOf or math.huge, tonumber(time))
  end
  return asOf or 0
end
