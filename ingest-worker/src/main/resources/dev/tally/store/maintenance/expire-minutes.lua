#!lua flags=allow-oom
-- Records how long minutes are kept, unless the shard has a later revision of that. Raises the time from which they are
-- complete, unless that is given as 0, and unlinks the packed hours that are named.
--#include shard/common.lua

local wantedLayout, setting, from = nextArg(), nextArg(), nextArg()
if layout ~= wantedLayout then
  return 0
end
requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta})
requireSlotNotMigrating()

local function revisionOf(text)
  return tonumber(string.match(text or '0', '%d+$'))
end

local held = redis.call('HMGET', meta, 'recent', 'minutesFrom')
if revisionOf(setting) >= revisionOf(held[1]) then
  redis.call('HSET', meta, 'recent', setting)
end
if tonumber(from) > (tonumber(held[2]) or 0) then
  redis.call('HSET', meta, 'minutesFrom', from)
end
for _, name in ipairs(nextArgs(#ARGV - argsRead)) do
  deleteKey(name)
  redis.call('HDEL', meta, 'stamp:' .. name)
end
saveKeyList()
return 1
