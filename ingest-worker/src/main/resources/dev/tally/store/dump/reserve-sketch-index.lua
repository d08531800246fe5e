#!lua
-- Reserves a new index for each month given, until a second by the server's clock. Returns that second, then the names.
--#include shard/common.lua
--#include shard/sketch-index.lua

requirePermissions({'TYPE', meta}, {'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'SET', meta, ''},
  {'ZREM', meta, ''})
requireSlotNotMigrating()
local due, reply = readDiscards(), {nextArg()}
while argsRead < #ARGV do
  local index = unusedIndexName(nextArg(), due)
  due[index], reply[#reply + 1] = reply[1], index
end
saveDiscards(due)
return reply
