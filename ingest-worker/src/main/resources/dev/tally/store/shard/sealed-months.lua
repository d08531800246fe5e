-- What the scripts that write packed months share.

local function writeSealed(name, seriesNames, writes, emptied)
  -- A digest of the hash's whole history, as a counter could reach the same number twice on a server that went back.
  local change = {listed[name] and 'was ' .. stampOf(name) or 'new', seriesNames, #writes,
    table.concat(writes, SEPARATOR), table.concat(emptied, SEPARATOR)}
  redis.call('HSET', meta, 'stamp:' .. name, string.sub(redis.sha1hex(table.concat(change, SEPARATOR)), 1, 24))
  redis.call('HSET', registerKey(name), SERIES_NAMES_FIELD, seriesNames)
  callInChunks('HSET', prefix .. name, writes)
  callInChunks('HDEL', prefix .. name, emptied)
end
