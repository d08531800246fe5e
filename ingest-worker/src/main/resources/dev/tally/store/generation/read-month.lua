#!lua flags=no-writes
-- Meta, and the live hashes of one month's days before a date, at one instant. Also the packed hash that is named, if
-- asked; else its size. Returns nothing if the shard is not whole.
--#include shard/common.lua

local month, beforeDay, packed, withPacked = tonumber(nextArg()), tonumber(nextArg()), nextArg(), nextArg() == 'true'
if layout == '' or not allKeysExist() then
  return {}
end
local lives = {}
for _, name in ipairs(names) do
  local day = tonumber(string.match(name, '^live:(%d+)'))
  if day and monthOf(name) == month and day < beforeDay then
    lives[#lives + 1] = {name, redis.call('HGETALL', prefix .. name)}
  end
end
return {
  redis.call('HGETALL', meta), lives,
  listed[packed] and redis.call('HLEN', prefix .. packed) or 0,
  withPacked and listed[packed] and redis.call('HGETALL', prefix .. packed) or {},
}
