#!lua flags=allow-oom
-- Replaces the version of the erasures that a shard's writers must filter by, and fences all that hold a lease.
-- In shard 0 it also writes the list. Returns 0, or -1 if the shard is not as the caller saw it.
--#include shard/common.lua
--#include shard/fence-leases.lua

local wantedLayout, expected, version, list = nextArg(), nextArg(), nextArg(), nextArg()
if layout ~= wantedLayout or not fieldsEqual(meta, {'erasures'}, {expected}) then
  return -1
end
requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta}, {'TYPE', meta})
requireSlotNotMigrating()
requireWritable('erasures')

if list ~= '' then
  redis.call('HSET', registerKey('erasures'), 'list', list)
end
if version ~= expected then
  fenceLeases()
  redis.call('HSET', meta, 'erasures', version)
  redis.call('HDEL', meta, 'erased', 'erasing')
  -- A new shard has nothing to purge.
  if not listed.parked and not string.find(table.concat(names, ' '), ':', 1, true) then
    redis.call('HSET', meta, 'erased', version)
  end
end
saveKeyList()
return 0
