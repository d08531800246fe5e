#!lua flags=allow-oom
-- Raises a shard's floor month for 'counts' or for 'visitors', and unlinks the counts or discards the indexes below it.
-- Returns 1 if it did, 0 if the floor is that high already, or -1 if the shard is not as the caller saw it.
--#include shard/common.lua
--#include shard/sketch-index.lua

local wantedLayout, retention, ofVisitors, newFloor = nextArg(), nextArg(), nextArg() == 'visitors', nextArg()
if layout ~= wantedLayout or not fieldsEqual(meta, {'retention'}, {retention}) or not allKeysExist() then
  return -1
elseif tonumber(newFloor) <= (ofVisitors and visitorFloor() or floor) then
  return 0
end
if ofVisitors then
  requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''})
  local due = readDiscards()
  for _, index in ipairs(indexes()) do
    if monthOf(index) < tonumber(newFloor) then
      discard(index, due)
    end
  end
  saveDiscards(due)
else
  requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta})
  for _, name in ipairs(names) do
    if (monthOf(name) or math.huge) < tonumber(newFloor) and not string.find(name, '^uv') then
      deleteKey(name)
      redis.call('HDEL', meta, 'stamp:' .. name)
    end
  end
end
redis.call('HSET', meta, ofVisitors and 'uvFloor' or 'floor', newFloor)
saveKeyList()
return 1
