#!lua
-- Adds items to KEYS[2], a key that no shard lists yet. It expires unless it is installed.
--#include shard/common.lua

local name, before, seconds = nextArg(), tonumber(nextArg()), nextArg()
local kind, staged, items = typeOf(name), KEYS[2], nextArgs(#ARGV - argsRead)
requirePermissions({'EXPIRE', staged, seconds}, {'HSET', staged, '', ''}, {'ZADD', staged, '0', ''},
  {'RPUSH', staged, ''})
if kind == 'hash' then
  callInChunks('HSET', staged, items)
elseif kind == 'zset' then
  local members = {}
  for i = 1, #items do
    members[2 * i - 1], members[2 * i] = '0', items[i]
  end
  callInChunks('ZADD', staged, members)
elseif redis.call('LLEN', staged) == before then
  callInChunks('RPUSH', staged, items)
end
return redis.call('EXPIRE', staged, seconds)
