#!lua flags=no-writes
-- Reads, for the months of a range, the logged visits under some prefixes and the packed sketches of as many entities as it
-- can without holding Redis for long. Returns the shard's layout and a word for its state. Unless it is 'damaged', there follow:
-- how many entities it read; each month with its members and values; the freshness; and fields of meta.
--#include shard/common.lua
--#include shard/freshness.lua

local MAX_BYTES = 2 * 1024 * 1024

local expectedLayout, withMeta, fromMonth, toMonth = nextArg(), nextArg() == 'true', tonumber(nextArg()), tonumber(nextArg())
local logPrefixes = nextArgs(tonumber(nextArg()))
if layout ~= expectedLayout or not allKeysExist() then
  return {head[1] or '', 'damaged'}
end

local function readOwn(command, name, ...)
  local reply = redis.pcall(command, prefix .. name, ...)
  if type(reply) == 'table' and reply.err then
    return string.find(reply.err, 'WRONGTYPE') and failForeignKey(prefix .. name) or error(reply)
  end
  return reply
end

local months, seen = {}, {}
for _, name in ipairs(names) do
  local month = string.find(name, '^visit') and monthOf(name)
  if month and month >= fromMonth and month <= toMonth and not seen[month] then
    local members = {}
    for i, start in ipairs(listed['visits:' .. month] and logPrefixes or {}) do
      members[i] = readOwn('ZRANGEBYLEX', 'visits:' .. month, '[' .. start, '(' .. start .. SEPARATOR)
    end
    months[#months + 1], seen[month] = {month, members, {}}, true
  end
end

local read, bytes = 0, 0
while argsRead < #ARGV and bytes < MAX_BYTES do
  local entity = nextArg()
  read = read + 1
  for _, month in ipairs(months) do
    local packed = listed['visitors:' .. month[1]] and readOwn('HGET', 'visitors:' .. month[1], entity) or ''
    month[3][read], bytes = packed, bytes + #packed
  end
end
return {head[1], hasFormat2Sketches and 'unmigrated' or 'whole', read, months, freshness(),
  redis.call('HMGET', meta, 'uvFloor', 'holes', 'caughtUp', 'stopped'), redis.call('HGET', meta, 'uvSwitches'),
  withMeta and redis.call('HGETALL', meta) or {}}
