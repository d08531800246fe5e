#!lua flags=allow-oom
-- Replaces one of meta's fields about retention, if it is still as the caller saw it. '' stands for no field.
-- Returns 1, or 0 if it changed nothing.
--#include shard/common.lua

local wantedLayout, field, before, after = nextArg(), nextArg(), nextArg(), nextArg()
if layout ~= wantedLayout or not fieldsEqual(meta, {field}, {before}) then
  return 0
end
requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''})
if after == '' then
  redis.call('HDEL', meta, field)
else
  redis.call('HSET', meta, field, after)
end
return 1
