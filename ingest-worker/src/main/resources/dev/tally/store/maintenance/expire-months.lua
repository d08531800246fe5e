#!lua flags=allow-oom
-- Raises a shard's floor month for 'counts', 'visitors' or 'breakdowns', and unlinks those below it.
-- Returns 1 if it did, 0 if the floor is that high already, or -1 if the shard is not as the caller saw it.
--#include shard/common.lua

local wantedLayout, retention, what, newFloor = nextArg(), nextArg(), nextArg(), nextArg()
local ofVisitors, ofBreakdowns = what == 'visitors', what == 'breakdowns'
if layout ~= wantedLayout or not fieldsEqual(meta, {'retention'}, {retention}) or not allKeysExist() then
  return -1
elseif tonumber(newFloor) <= (ofVisitors and visitorFloor() or ofBreakdowns and breakdownFloor() or floor) then
  return 0
end
requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta})
for _, name in ipairs(names) do
  -- Those of format 2 go when they are migrated.
  local isChosen = (string.find(name, '^visit') ~= nil) == ofVisitors and not string.find(name, '^uv')
    and (not ofBreakdowns or string.find(name, '^by%-'))
  if isChosen and (monthOf(name) or math.huge) < tonumber(newFloor) then
    deleteKey(name)
    redis.call('HDEL', meta, 'stamp:' .. name)
  end
end
redis.call('HSET', meta, ofVisitors and 'uvFloor' or ofBreakdowns and 'byFloor' or 'floor', newFloor)
saveKeyList()
return 1
