#!lua flags=allow-oom
-- Accepts that a key is lost: takes it off the shard's list and records the hole that it leaves.
--#include shard/common.lua
--#include shard/fence-leases.lua

local name, hole = ARGV[1], ARGV[2]
requirePermissions({'HSET', meta, '', ''}, {'UNLINK', meta})
if listed[name] and not exists(name) then
  if string.find(name, '^leaders') then
    dropLeaders((string.gsub(name, '^leaders', 'live')))
  end
  deleteKey(name)
  -- Should the key come back, a usual flush would add to it without seeing that it is unlisted.
  fenceLeases()
  redis.call('HSET', meta, 'holes', (redis.call('HGET', meta, 'holes') or '') .. hole)
  saveKeyList()
end
return 1
