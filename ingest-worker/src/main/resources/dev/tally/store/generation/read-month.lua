#!lua flags=no-writes
-- One month of a shard at one instant: its counts of the days before a date, or else its visitors. Returns meta; each
-- small key's name and items; and each packed hash's name, size and, if asked, items. Nothing if the shard is not whole.
--#include shard/common.lua

local month, beforeDay, withPacked = tonumber(nextArg()), tonumber(nextArg()), nextArg() == 'true'
local smallKinds, packedKinds = asSet(split(nextArg(), '%S+')), asSet(split(nextArg(), '%S+'))
if layout == '' or not allKeysExist() then
  return {}
end
local small, packed = {}, {}
for _, name in ipairs(names) do
  local kind, date = string.match(name, '^([%a-]+):(%d+)')
  local key = prefix .. name
  if date and monthOf(name) == month and tonumber(date) < beforeDay then
    if smallKinds[kind] then
      small[#small + 1] = {name, typeOf(name) == 'hash' and redis.call('HGETALL', key) or redis.call('ZRANGE', key, 0, -1)}
    elseif packedKinds[kind] then
      packed[#packed + 1] = {name, redis.call('HLEN', key), withPacked and redis.call('HGETALL', key) or {}}
    end
  end
end
return {redis.call('HGETALL', meta), small, packed}
