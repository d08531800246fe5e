#!lua flags=allow-oom
-- Sends a shard's workers and readers on to a later generation. Its counts stay, for the reads under way.
-- Given a value of `leftover`, this is the switch itself: that must be unchanged, and the pause must still last.
-- Returns 1, or 0 if it changed nothing for want of those.
--#include shard/common.lua
--#include shard/fence-leases.lua

local successor, leftover = nextArg(), nextArg()
local function numberOf(generation)
  return string.match(generation, '^%d+')
end

local held = redis.call('HGET', meta, 'successor')
if held and tonumber(numberOf(held)) >= tonumber(numberOf(successor)) then
  return (leftover == '' or held == successor) and 1 or 0
elseif leftover ~= '' and (redis.call('HGET', meta, 'leftover') ~= leftover
  or redis.call('HGET', prefix .. 'paused', 'for') ~= numberOf(successor)) then
  return 0
end
redis.call('HSET', meta, 'successor', successor)
if layout == '' then
  redis.call('HSET', meta, 'layout', 'moved')
end
fenceLeases()
return 1
