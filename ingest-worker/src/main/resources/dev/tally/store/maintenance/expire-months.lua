#!lua flags=allow-oom
-- Raises a shard's floor month and unlinks the counts below it. Visitors have a floor of their own.
-- Returns 1 if it did, 0 if the floor is that high already, or -1 if the shard is not as the caller saw it.
--#include shard/common.lua

local wantedLayout, retention, newFloor = nextArg(), nextArg(), nextArg()
if layout ~= wantedLayout or not fieldsEqual(meta, {'retention'}, {retention}) or not allKeysExist() then
  return -1
elseif tonumber(newFloor) <= floor then
  return 0
end
requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta})
for _, name in ipairs(names) do
  if (monthOf(name) or math.huge) < tonumber(newFloor) and not string.find(name, '^uv') then
    deleteKey(name)
    redis.call('HDEL', meta, 'stamp:' .. name)
  end
end
redis.call('HSET', meta, 'floor', newFloor)
saveKeyList()
return 1
