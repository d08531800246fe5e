#!lua
-- Reserves a new index for each month given, for so many seconds. Returns when they end, then the names.
--#include shard/common.lua
--#include shard/sketch-index.lua

requirePermissions({'TIME'}, {'TYPE', meta}, {'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'SET', meta, ''},
  {'ZREM', meta, ''})
requireSlotNotMigrating()
local due, reply = readDiscards(), {string.format('%d', redis.call('TIME')[1] + nextArg())}
while argsRead < #ARGV do
  local index = unusedIndexName(nextArg(), due)
  due[index], reply[#reply + 1] = reply[1], index
end
saveDiscards(due)
return reply
