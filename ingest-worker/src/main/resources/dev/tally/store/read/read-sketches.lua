#!lua flags=no-writes
-- The sketches of some entities, or in the mode 'shard' of all, for as long as it can without holding Redis for long.
-- Returns how many entities it finished, a cursor within the next, and each sketch's month, member and value.
-- Returns a word if the shard cannot be trusted.
--#include shard/common.lua
--#include shard/sketch-index.lua
--#include shard/freshness.lua

local wantedLayout, whole = nextArg(), nextArg() == 'shard'
local fromDay, toDay, lastMonthDays, kind = tonumber(nextArg()), tonumber(nextArg()), tonumber(nextArg()), nextArg()
local events = nextArgs(tonumber(nextArg()))
local month, member = tonumber(nextArg()), nextArg()
if layout ~= wantedLayout then
  return layout == '' and 'missing' or 'replaced'
elseif not allKeysExist() then
  return 'damaged'
end

local wantedEvents, some = asSet(events), {}
for _, index in ipairs(indexes()) do
  local first = monthOf(index) * 100 + 1
  some[#some + 1] = first + 30 >= fromDay and first <= toDay and index or nil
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
  month, member = scanIndexes(some, whole and '-' or '[' .. start, whole and '+' or '(' .. start .. SEPARATOR, month, member, read)
  if month then
    break
  end
  finished = finished + 1
end

local state = redis.call('HMGET', meta, 'holes', 'uvFloor', 'uvSwitches')
return {finished, month or '', member or '', found, freshness(), state[1], tonumber(state[2]) or 0, state[3],
  whole and redis.call('HGETALL', meta) or {}, answerMarks()}
