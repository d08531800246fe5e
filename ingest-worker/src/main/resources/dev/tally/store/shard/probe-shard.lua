#!lua flags=no-writes
-- Whether a shard is here: its layout, over how many servers its store is spread, the backup that it came from,
-- when it was last backed up, when it was made, and what a recount has done to it.
-- Every command begins with this, so it also checks the rights that reading needs, and that undeclared keys are allowed.
--#include shard/common.lua

requirePermissions({'HGET', meta, ''}, {'HVALS', meta}, {'HSCAN', meta, '0'}, {'EXISTS', meta}, {'LLEN', meta},
  {'ZRANGEBYLEX', meta, '-', '+'})
-- A Cluster refuses this too while it is down or moves the slot, and then says so.
local undeclared = redis.pcall('EXISTS', prefix .. 'none')
if type(undeclared) == 'table' and not string.find(undeclared.err, 'cluster') and not string.find(undeclared.err, 'slot') then
  return redis.error_reply('UNDECLARED ' .. undeclared.err)
end
local fields = redis.call('HMGET', meta, 'layout', 'servers', 'restored', 'backedUp', 'made', 'successor', 'unfinished')
fields[#fields + 1] = redis.pcall('EXISTS', prefix .. 'paused') == 1 and 1 or 0
return fields
