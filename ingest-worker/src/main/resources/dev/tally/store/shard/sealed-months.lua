-- What the scripts that write packed months share.

local function writeSealed(name, seriesNames, writes, emptied)
  -- The time, as a counter could reach the same number twice on a server that went back.
  redis.call('HSET', meta, 'stamp:' .. name, table.concat(redis.call('TIME'), '.'))
  redis.call('HSET', registerKey(name), SERIES_NAMES_FIELD, seriesNames)
  callInChunks('HSET', prefix .. name, writes)
  callInChunks('HDEL', prefix .. name, emptied)
end
