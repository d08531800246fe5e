#!lua flags=allow-oom
-- If no bounds are expected, it forgets a live hash's leaders, and sets the new bounds if there are any. Otherwise it
-- replaces the expected bounds, lists those of the given counters that are outside the new ones, unlists the others, and
-- marks the list as complete. Returns the list's length then, or 0.
--#include shard/common.lua
--#include leaders/leaders.lua

-- Keeps the list in existence while it is empty.
local BEGUN_FIELD = '\255begun'
local EXACT_DIGITS = 15

local wantedLayout, name, expectedBounds, bounds, server = nextArg(), nextArg(), nextArg(), nextArg(), nextArg()
if not isWritable(wantedLayout, name, server) then
  return 0
end
local key = prefix .. leadersOf(name)

if expectedBounds == '' then
  if bounds == '' then
    dropLeaders(name)
  else
    redis.call('UNLINK', registerKey(leadersOf(name)))
    redis.call('HSET', key, BEGUN_FIELD, '')
    redis.call('HSET', prefix .. name, BOUNDS_FIELD, bounds)
  end
  saveKeyList()
  return 0
elseif boundsOf(name) ~= expectedBounds
  or not (headerOf(name) or listed[leadersOf(name)] and redis.call('HGET', key, BEGUN_FIELD)) then
  return 0
end

local fields, bands, outside, inside = nextArgs(#ARGV - argsRead), cjson.decode(bounds), {HEADER_FIELD, ''}, {BEGUN_FIELD}
for i, value in ipairs(hmgetInChunks(prefix .. name, fields)) do
  local band = bands[string.match(fields[i], '^[^\n]*\n') or ''] or {0, 0}
  local count = not value and 0 or #value <= EXACT_DIGITS and tonumber(value)
  if count and count >= band[1] and count <= band[2] then
    inside[#inside + 1] = fields[i]
  else
    outside[#outside + 1], outside[#outside + 2] = fields[i], ''
  end
end
redis.call('HSET', prefix .. name, BOUNDS_FIELD, bounds)
callInChunks('HSET', key, outside)
callInChunks('HDEL', key, inside)
return redis.call('HLEN', key)
