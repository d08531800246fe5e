#!lua flags=allow-oom
-- Removes a damaged shard whole, so that it is recounted as a lost one. Only the list of discarded indexes remains.
-- The shard must still be as its caller saw it: damaged, if ARGV[1] says so, and with the given values in meta.
-- Returns 1 if there are any, else 0; or -1 if it changed nothing.
--#include shard/common.lua
--#include shard/leases.lua
--#include shard/sketch-index.lua

local wasDamaged, count = nextArg() == 'true', tonumber(nextArg())
local fields = nextArgs(count)
if not metaEquals(fields, nextArgs(count)) or (wasDamaged and allKeysExist()) then
  return -1
end
requirePermissions({'UNLINK', meta})
requireSlotNotMigrating()
local due = readDiscards()
for _, index in ipairs(indexes()) do
  discard(index, due)
end
if next(due) then
  requirePermissions({'HSET', meta, '', ''})
end

redis.call('UNLINK', meta, prefix .. 'uvchanges')
for _, name in ipairs(names) do
  deleteKey(name)
end
if next(due) then
  saveDiscards(due)
end
return next(due) and 1 or 0
