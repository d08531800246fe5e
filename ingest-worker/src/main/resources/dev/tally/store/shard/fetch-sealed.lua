#!lua flags=no-writes
-- A sealed hash's stamp; then its series names and the packed month of each entity given. If those take more than so
-- many bytes, it gives none, and a word that is never a stamp.
--#include shard/common.lua

local ENTITIES_AT_ONCE = 200

local name, bytesLeft = nextArg(), tonumber(nextArg())
if not listed[name] then
  return {stampOf(name), {}}
elseif not exists(name) then
  -- It must not pass for empty under its stamp, as a failover may bring it back.
  return {'lost', {}}
end

local values = redis.call('HMGET', prefix .. name, SERIES_NAMES_FIELD)
for first = 3, #ARGV, ENTITIES_AT_ONCE do
  local some = redis.call('HMGET', prefix .. name, unpack(ARGV, first, math.min(first + ENTITIES_AT_ONCE - 1, #ARGV)))
  for i = 1, #some do
    local packed = some[i]
    values[first + i - 2], bytesLeft = packed, bytesLeft - (packed and #packed or 0)
  end
  if bytesLeft < 0 then
    return {'large', {}}
  end
end
return {stampOf(name), values}
