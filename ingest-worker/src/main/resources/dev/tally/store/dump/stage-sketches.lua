#!lua
-- Adds members and their sketches to a reserved index, unless the reservation has expired.
--#include shard/common.lua
--#include shard/sketch-index.lua

local index, dueSecond = nextArg(), nextArg()
if readDiscards()[index] ~= dueSecond then
  return 0
end
requirePermissions({'ZADD', meta, '0', ''}, {'SET', meta, ''})
requireSlotNotMigrating()
local members = {}
while argsRead < #ARGV do
  local member = nextArg()
  redis.call('SET', sketchKey(index, member), nextArg())
  members[#members + 1], members[#members + 2] = '0', member
end
callInChunks('ZADD', prefix .. index, members)
return 1
