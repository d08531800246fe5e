#!lua flags=no-writes
-- Both tiers of some entities at one instant. It reads as many of them as it can without holding Redis for long.
-- Returns a word if the shard cannot be trusted.
--#include shard/common.lua
--#include read/rare-series.lua
--#include shard/freshness.lua

local MAX_LOOKUPS = 4000
-- The first letters of the two tiers' names.
local SEALED, LIVE = string.byte('sl', 1, 2)

local wantedLayout, fromDay, toDay = nextArg(), tonumber(nextArg()), tonumber(nextArg())
local mode, inPages = nextArg(), nextArg() == 'true'
local withOffsets, withSealed = mode == 'offsets', mode ~= 'live'
local events = nextArgs(tonumber(nextArg()))
if layout ~= wantedLayout then
  return layout == '' and 'missing' or 'replaced'
elseif not allKeysExist() then
  return 'damaged'
end

local wantedEvents = asSet(events)
local sealed, live, withRare, lookups = {}, {}, {}, 1
for _, name in ipairs(names) do
  local month = withSealed and string.byte(name) == SEALED and tonumber(string.sub(name, 8))
  local date = string.byte(name) == LIVE and tonumber(string.sub(name, 6, 13))
  if month and month * 100 + 31 >= fromDay and month * 100 <= toDay then
    sealed[#sealed + 1], lookups = name, lookups + 1
  elseif date and date >= fromDay and date <= toDay then
    local wanted = {}
    for series in string.gmatch(seriesNamesAndValues(name, {})[1], '[^\n]+') do
      if #events == 0 or wantedEvents[string.match(series, '\t([^\t]*)')] then
        wanted[#wanted + 1] = series
      end
    end
    live[#live + 1], lookups = {name, wanted, {}, {}}, lookups + #wanted + 1
    if listed[rareKeyOf(name)] then
      withRare[#withRare + 1], lookups = #live, lookups + 2 * #events
    end
  end
end
local entities = nextArgs(math.min(#ARGV - argsRead, math.ceil(MAX_LOOKUPS / lookups)))

-- After an event's name come its splits, or else its kind.
local ranges = #events == 0 and {{'', SEPARATOR}} or {}
for _, event in ipairs(events) do
  ranges[#ranges + 1], ranges[#ranges + 2] = {event .. '\t', event .. '\n'}, {event .. SEPARATOR, event .. SEPARATOR .. SEPARATOR}
end
local unread, rareRead = {}, 0

-- Adds pairs of the entity's index and a page. Of a flood it may read one page, and say where read-rare-series.lua goes on.
local function readRare(liveIndex, index)
  local name, found, entity = live[liveIndex][1], live[liveIndex][4], entities[index]
  for _, range in ipairs(ranges) do
    local from, to = '[' .. entity .. SEPARATOR .. range[1], '(' .. entity .. SEPARATOR .. range[2]
    repeat
      local lines, size
      lines, from, size = rarePage(name, entity, from, to)
      if size > 0 then
        found[#found + 1], rareRead = {index - 1, lines}, rareRead + size
      end
      if from ~= '' and inPages and #events == 0 then
        unread[#unread + 1], from = {liveIndex - 1, index - 1, entity, versionOf(name), from}, ''
      end
    until from == ''
  end
end

for index = 1, #withRare > 0 and #entities or 0 do
  if rareRead >= MAX_LOOKUPS then
    entities = {unpack(entities, 1, index - 1)}
    break
  end
  for _, liveIndex in ipairs(withRare) do
    readRare(liveIndex, index)
  end
end

-- Each month's values end with its name. Its series names are left out where they are those of the month before.
local seriesBefore
for i, name in ipairs(sealed) do
  local values = seriesNamesAndValues(name, entities)
  values[1], seriesBefore = values[1] ~= seriesBefore and values[1], values[1]
  values[#entities + 2] = name
  sealed[i] = values
end

for _, period in ipairs(live) do
  local name, fields = period[1], {}
  for _, entity in ipairs(entities) do
    for _, series in ipairs(period[2]) do
      fields[#fields + 1] = series .. '\n' .. entity
    end
  end
  period[3] = hmgetInChunks(prefix .. name, fields)
end

local parked = listed.parked and redis.call('LLEN', prefix .. 'parked') or 0
local offsets, state = {}, withOffsets and redis.call('HGETALL', meta) or {}
for i = 1, #state, 2 do
  local partition = string.match(state[i], '^position:(.*)')
  if partition then
    offsets[#offsets + 1], offsets[#offsets + 2] = partition, string.match(state[i + 1], '^%d+')
  end
end
return {#entities, sealed, live, freshness(), redis.call('HGET', meta, 'holes') or '', floor, parked, offsets, unread,
  answerMarks()}
