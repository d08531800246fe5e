#!lua flags=no-writes
-- Both tiers of some entities at one instant. It reads as many of them as it can without holding Redis for long.
-- Returns a word if the shard cannot be trusted.
local MAX_LOOKUPS = 4000
-- The first letters of the two tiers' names.
local SEALED, LIVE = string.byte('sl', 1, 2)

local wantedLayout, fromDay, toDay = take(), tonumber(take()), tonumber(take())
local mode = take()
local withOffsets, withSealed = mode == 'offsets', mode ~= 'live'
local events = takeList(tonumber(take()))
if layout ~= wantedLayout then
  return layout == '' and 'missing' or 'replaced'
elseif not isIntact() then
  return 'damaged'
end

local wantedEvents = asSet(events)
local sealed, live, lookups = {}, {}, 1
for _, name in ipairs(names) do
  local month = withSealed and string.byte(name) == SEALED and tonumber(string.sub(name, 8))
  local date = string.byte(name) == LIVE and tonumber(string.sub(name, 6, 13))
  if month and month * 100 + 31 >= fromDay and month * 100 <= toDay then
    sealed[#sealed + 1], lookups = name, lookups + 1
  elseif date and date >= fromDay and date <= toDay then
    local wanted = {}
    for series in string.gmatch(namesAnd(name, {})[1], '[^\n]+') do
      if #events == 0 or wantedEvents[string.match(series, '\t([^\t]*)')] then
        wanted[#wanted + 1] = series
      end
    end
    live[#live + 1], lookups = {name, wanted}, lookups + #wanted + 1
    lookups = lookups + (listed[rareOf(name)] and 2 * #events or 0)
  end
end
local entities = takeList(math.min(#ARGV - taken, math.ceil(MAX_LOOKUPS / lookups)))

-- Each month's values end with its name. Its series names are left out where they are those of the month before.
local seriesBefore
for i, name in ipairs(sealed) do
  local values = namesAnd(name, entities)
  values[1], seriesBefore = values[1] ~= seriesBefore and values[1], values[1]
  values[#entities + 2] = name
  sealed[i] = values
end

local function rareLines(name, entity, members)
  local lines, fields = {}, {}
  for i = 1, #members do
    local event, kind = string.match(members[i], '^([^\255]*)\255(.*)$', #entity + 2)
    lines[2 * i - 1], fields[i] = kind .. '\t' .. event, kind .. '\t' .. event .. '\n' .. entity
  end
  for i, count in ipairs(getAll(prefix .. name, fields)) do
    lines[2 * i] = count or ''
  end
  return table.concat(lines, '\n')
end

-- For the series that the live hash does not name: an entity's index, then one text with a series and its count on
-- alternate lines. An entity with very many has several.
local function readRare(name)
  -- After an event's name come its splits, or else its kind.
  local found, ranges = {}, #events == 0 and {{'', APART}} or {}
  for _, event in ipairs(events) do
    ranges[#ranges + 1], ranges[#ranges + 2] = {event .. '\t', event .. '\n'}, {event .. APART, event .. APART .. APART}
  end
  for index, entity in ipairs(entities) do
    for _, range in ipairs(ranges) do
      local from, to = '[' .. entity .. APART .. range[1], '(' .. entity .. APART .. range[2]
      repeat
        local members = redis.call('ZRANGEBYLEX', prefix .. rareOf(name), from, to, 'LIMIT', 0, CHUNK)
        if #members > 0 then
          found[#found + 1], from = {index - 1, rareLines(name, entity, members)}, '(' .. members[#members]
        end
      until #members < CHUNK
    end
  end
  return found
end

for _, period in ipairs(live) do
  local name, fields = period[1], {}
  for _, entity in ipairs(entities) do
    for _, series in ipairs(period[2]) do
      fields[#fields + 1] = series .. '\n' .. entity
    end
  end
  period[3] = getAll(prefix .. name, fields)
  period[4] = listed[rareOf(name)] and readRare(name) or {}
end

local asOf
for _, time in ipairs(listed.fresh and redis.call('HVALS', prefix .. 'fresh') or {}) do
  asOf = math.min(asOf or math.huge, tonumber(time))
end
local parked = listed.parked and redis.call('LLEN', prefix .. 'parked') or 0
local offsets, state = {}, withOffsets and redis.call('HGETALL', meta) or {}
for i = 1, #state, 2 do
  local partition = string.match(state[i], '^position:(.*)')
  if partition then
    offsets[#offsets + 1], offsets[#offsets + 2] = partition, string.match(state[i + 1], '^%d+')
  end
end
return {#entities, sealed, live, asOf or 0, redis.call('HGET', meta, 'holes') or '', floor, parked, offsets}
