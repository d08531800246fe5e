#!lua flags=allow-oom
-- Raises a shard's floor month for visitors, and discards the indexes below it.
-- Returns 1 if it did, 0 if the floor is that high already, or -1 if the shard is not as the caller saw it.
--#include shard/common.lua
--#include shard/sketch-index.lua

local wantedLayout, retention, newFloor = nextArg(), nextArg(), nextArg()
if layout ~= wantedLayout or not fieldsEqual(meta, {'retention'}, {retention}) or not allKeysExist() then
  return -1
elseif tonumber(newFloor) <= visitorFloor() then
  return 0
end
requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''})
local due = readDiscards()
for _, index in ipairs(indexes()) do
  if monthOf(index) < tonumber(newFloor) then
    discard(index, due)
  end
end
redis.call('HSET', meta, 'uvFloor', newFloor)
saveDiscards(due)
saveKeyList()
return 1
