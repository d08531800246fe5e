#!lua flags=allow-oom
-- Changes what answers say about the counts: which partitions are stopped, until when mappings applied, and whether the
-- shard has caught up before. It changes no count or position, and is safe to repeat.
--#include shard/common.lua
--#include shard/freshness.lua
--#include shard/leases.lua

if layout == '' then
  return 0
end

local stopped = asSet(split(redis.call('HGET', meta, 'stopped'), '%S+'))
for _, partition in ipairs(nextArgs(tonumber(nextArg()))) do
  stopped[partition] = nil
end
for _ = 1, tonumber(nextArg()) do
  local partition, position = nextArg(), nextArg()
  -- If the position has moved since the worker looked, the partition has gone on.
  if metaEquals({'position:' .. partition}, {position}) then
    stopped[partition] = true
  end
end
local partitions = {}
for partition in pairs(stopped) do
  partitions[#partitions + 1] = partition
end
table.sort(partitions)
if #partitions > 0 then
  redis.call('HSET', meta, 'stopped', table.concat(partitions, ' '))
else
  redis.call('HDEL', meta, 'stopped')
end

while argsRead < #ARGV do
  local field, time = 'until:' .. nextArg(), nextArg()
  if tonumber(time) > (tonumber(redis.call('HGET', meta, field)) or 0) then
    redis.call('HSET', meta, field, time)
  end
end

if freshness() > 0 then
  redis.call('HSET', meta, 'caughtUp', '1')
end
return 1
