#!lua flags=allow-oom
-- Removes a damaged shard whole, so that it is recounted as a lost one.
-- The shard must still be as its caller saw it: damaged, if ARGV[1] says so, and with the given values in meta.
-- Returns 0, or -1 if it changed nothing.
--#include shard/common.lua
--#include shard/leases.lua

local wasDamaged, count = nextArg() == 'true', tonumber(nextArg())
local fields = nextArgs(count)
if not metaEquals(fields, nextArgs(count)) or (wasDamaged and allKeysExist()) then
  return -1
end
requirePermissions({'UNLINK', meta})
requireSlotNotMigrating()
redis.call('UNLINK', meta)
for _, name in ipairs(names) do
  deleteKey(name)
end
return 0
