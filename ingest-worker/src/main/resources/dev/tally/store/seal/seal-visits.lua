#!lua flags=allow-oom
-- One step of moving a month's log of visits into its packed sketches: 'read' a page of the log, 'write' entities and
-- their values if the packed hash still has the given stamp, or 'remove' members. Each step leaves a token in meta, and
-- all but a sealer's first expect the last one. So no member is removed after a rollback, or another sealer, has undone
-- the writes that hold its visits.
-- Returns the members that it read, or -1 if it changed nothing.
--#include shard/common.lua

local wantedLayout, month, token, newToken, action = nextArg(), nextArg(), nextArg(), nextArg(), nextArg()
local log, packed = 'visits:' .. month, 'visitors:' .. month
if layout ~= wantedLayout or not listed[log] or not allKeysExist()
    or (token ~= '' and redis.call('HGET', meta, 'sealing') ~= token) then
  return -1
end
requirePermissions({'HSET', meta, '', ''}, {'UNLINK', meta}, {'ZREM', meta, ''})
requireSlotNotMigrating()
requireWritable(log)
requireWritable(packed)

local page = {}
if action == 'read' then
  page = redis.call('ZRANGEBYLEX', prefix .. log, nextArg(), nextArg(), 'LIMIT', 0, nextArg())
elseif action == 'write' then
  if stampOf(packed) ~= nextArg() then
    return -1
  elseif argsRead < #ARGV then
    redis.call('HSET', meta, 'stamp:' .. packed, newToken)
    callInChunks('HSET', registerKey(packed), nextArgs(#ARGV - argsRead))
  end
else
  callInChunks('ZREM', prefix .. log, nextArgs(#ARGV - argsRead))
  if not exists(log) then
    deleteKey(log)
  end
end
redis.call('HSET', meta, 'sealing', newToken)
saveKeyList()
return page
