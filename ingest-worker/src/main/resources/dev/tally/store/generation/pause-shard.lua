#!lua flags=allow-oom
-- Stops all counting in a shard for some seconds. The pause ends by itself, so a recount that is cut holds up nobody.
-- Returns 1, or 0 if the shard has been replaced.
--#include shard/common.lua
--#include shard/fence-leases.lua

local successorNumber, seconds = nextArg(), nextArg()
if redis.call('HGET', meta, 'successor') then
  return 0
end
requirePermissions({'HSET', meta, '', ''}, {'EXPIRE', meta, seconds})
redis.call('HSET', KEYS[2], 'for', successorNumber)
redis.call('EXPIRE', KEYS[2], seconds)
fenceLeases()
return 1
