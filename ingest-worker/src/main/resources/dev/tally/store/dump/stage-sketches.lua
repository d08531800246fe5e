#!lua
-- Adds members and their sketches to an index that is set aside, unless that has run out.
--#include shard/common.lua
--#include shard/sketch-index.lua

local index, dueSecond = take(), take()
if readDiscards()[index] ~= dueSecond then
  return 0
end
requireRights({'ZADD', meta, '0', ''}, {'SET', meta, ''})
requireSettledSlot()
local members = {}
while taken < #ARGV do
  local member = take()
  redis.call('SET', sketchKey(index, member), take())
  members[#members + 1], members[#members + 2] = '0', member
end
callInChunks('ZADD', prefix .. index, members)
return 1
