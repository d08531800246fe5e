#!lua
-- One step in filling an unfinished shard. Its field `unfinished` counts the steps, so one that a rollback undid is
-- noticed. ARGV: the steps so far; whether this is the last; a packed hash's name, 'meta' or ''; fields and values.
-- Returns 1, or 0 if it changed nothing.
--#include shard/common.lua


local steps, isLast, name = nextArg(), nextArg() == 'true', nextArg()
if redis.call('HGET', meta, 'unfinished') ~= steps or not allKeysExist() then
  return 0
end
requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta})
requireSlotNotMigrating()
if name == 'meta' then
  callInChunks('HSET', meta, nextArgs(#ARGV - argsRead))
elseif name ~= '' then
  callInChunks('HSET', registerKey(name), nextArgs(#ARGV - argsRead))
  redis.call('HSET', meta, 'stamp:' .. name, 'copy' .. steps)
  saveKeyList()
end
if isLast then
  redis.call('HDEL', meta, 'unfinished')
else
  redis.call('HSET', meta, 'unfinished', tonumber(steps) + 1)
end
return 1
