#!lua
-- Takes so many increments off the front of the parked list and applies them. One whose counter still holds no count
-- goes to the back. Returns how many left the list, and the key and field of each that did not.
--#include shard/common.lua
--#include shard/live-counters.lua
--#include shard/counter-lists.lua

local wantedLayout, maxEntries = nextArg(), tonumber(nextArg())
if layout ~= wantedLayout or not listed.parked or not allKeysExist() then
  return {0, {}}
end
requirePermissions({'LRANGE', meta, '0', '0'}, {'LTRIM', meta, '0', '0'}, {'RPUSH', meta, ''},
  {'HINCRBY', meta, '', '1'}, {'HSET', meta, '', ''},  {'UNLINK', meta}, {'TYPE', meta})
requireSlotNotMigrating()
requireWritable('parked')

local entries, increments = redis.call('LRANGE', prefix .. 'parked', 0, maxEntries - 1), {}
for _, entry in ipairs(entries) do
  local name, count, field = string.match(entry, '^([%a-]*live:%d%d%d%d%d%d%S+) (%-?%d+) ([^\t]*\t[^\n]*\n.*)$')
  if not name then
    failForeignKey(prefix .. 'parked')
  elseif isKept(name) then
    requireWritable(name)
    increments[#increments + 1] = {entry = entry, name = name, count = count, field = field}
  end
end

local blocked = {}
for _, each in ipairs(increments) do
  -- Its period may have been sealed since, which leaves no live hash.
  local key, series = registerKey(each.name), string.match(each.field, '^[^\n]*')
  dropLeaders(each.name)
  local named = split(hmgetInChunks(key, {SERIES_NAMES_FIELD})[1], '[^\n]+')
  local isNamed = asSet(named)[series]
  if not isNamed and #named < MAX_SERIES_NAMES then
    named[#named + 1], isNamed = series, true
    redis.call('HSET', key, SERIES_NAMES_FIELD, table.concat(named, '\n'))
  end
  if not isNamed or isOfValue(each.field) then
    callInChunks('HSET', key, listCounters(key, {each.field}))
  end
  if not addCount(key, each.field, each.count) then
    redis.call('RPUSH', prefix .. 'parked', each.entry)
    blocked[#blocked + 1], blocked[#blocked + 2] = key, each.field
  end
end
redis.call('LTRIM', prefix .. 'parked', #entries, -1)
if not exists('parked') then
  deleteKey('parked')
end
saveKeyList()
return {#entries - #blocked / 2, blocked}
