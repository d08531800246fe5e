#!lua flags=no-writes
-- Reads the sketches of some entities, or in the mode 'shard' of all, for as long as it can without holding Redis for long.
-- Returns the shard's layout and whether it is the expected one with all its keys. If so, there follow: how many entities
-- it finished; a cursor within the next; each sketch's month, member and value; the freshness; and fields of meta.
--#include shard/common.lua
--#include shard/sketch-index.lua
--#include shard/freshness.lua

local expectedLayout, wholeShard = nextArg(), nextArg() == 'shard'
local fromDay, toDay, lastMonthDays, kind = tonumber(nextArg()), tonumber(nextArg()), tonumber(nextArg()), nextArg()
local events = nextArgs(tonumber(nextArg()))
local month, member = tonumber(nextArg()), nextArg()
if layout ~= expectedLayout or not allKeysExist() then
  return {head[1] or '', 0}
end

local wantedEvents, selectedIndexes = asSet(events), {}
for _, index in ipairs(indexes()) do
  local first = monthOf(index) * 100 + 1
  selectedIndexes[#selectedIndexes + 1] = first + 30 >= fromDay and first <= toDay and index or nil
end
-- Then a month that ends with the range is seen to lie in it, however short it is.
if toDay % 100 == lastMonthDays then
  toDay = toDay - lastMonthDays + 31
end

local found = {}
local function read(index, ofMonth, name)
  local ofKind, event, day = string.match(name, '\255([^\t]*)\t([^\t]*)\t(%d%d)$')
  local first, last = day == '00' and 1 or tonumber(day), day == '00' and 31 or tonumber(day)
  if ofMonth * 100 + first >= fromDay and ofMonth * 100 + last <= toDay
    and (kind == '' or kind == ofKind) and (#events == 0 or wantedEvents[event]) then
    found[#found + 1], found[#found + 2], found[#found + 3] = ofMonth, name, readSketch(sketchKey(index, name))
  end
end

local finished = 0
while argsRead < #ARGV and readBudget > 0 do
  local start = nextArg() .. SEPARATOR
  month, member = scanIndexes(selectedIndexes, wholeShard and '-' or '[' .. start, wholeShard and '+' or '(' .. start .. SEPARATOR,
    month, member, read)
  if month then
    break
  end
  finished = finished + 1
end

return {head[1], 1, finished, month or '', member or '', found, freshness(),
  redis.call('HMGET', meta, 'uvFloor', 'holes', 'caughtUp', 'stopped'), redis.call('HGET', meta, 'uvSwitches'),
  wholeShard and redis.call('HGETALL', meta) or {}}
