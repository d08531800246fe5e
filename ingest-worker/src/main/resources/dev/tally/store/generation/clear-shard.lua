#!lua flags=allow-oom
-- Removes a shard of a generation that is not in use. A replaced one keeps the name of its successor, which also stops
-- a stalled worker from making it again. With ARGV[1], it removes only a shard that is unfinished.
--#include shard/common.lua

if ARGV[1] == 'true' and not redis.call('HGET', meta, 'unfinished') then
  return 0
end
requirePermissions({'UNLINK', meta}, {'HSET', meta, '', ''})
requireSlotNotMigrating()
local successor = redis.call('HGET', meta, 'successor')
redis.call('UNLINK', meta, prefix .. 'paused')
for _, name in ipairs(names) do
  redis.call('UNLINK', prefix .. name)
end
if successor then
  redis.call('HSET', meta, 'layout', 'moved', 'successor', successor)
end
return 1
