#!lua flags=no-writes
-- The live and sealed hashes between two dates, and whether each has leaders. If asked, also the leaders of some events,
-- or of all. LeaderListing.java describes the reply.
--#include shard/common.lua
--#include leaders/leaders.lua

local fromDay, toDay, withLists, maxLiveLeaders = tonumber(nextArg()), tonumber(nextArg()), nextArg() == 'true',
  tonumber(nextArg())
local events = asSet(nextArgs(#ARGV - argsRead))

-- Takes a series, or a live field.
local function isSelected(series)
  return not next(events) or events[string.match(series, '\t([^\t\n]*)') or '']
end

-- The days whose lists to add up, or 0 alone for the whole month's.
local function selectDays(month, dayBits)
  local days, isWhole = {}, true
  for day = 1, 31 do
    if math.floor(dayBits / 2 ^ day) % 2 == 1 then
      local isInside = month * 100 + day >= fromDay and month * 100 + day <= toDay
      days[#days + 1], isWhole = isInside and day or nil, isWhole and isInside
    end
  end
  return isWhole and {0} or days
end

local function listSealed(name, month)
  local stamp = stampOf(name)
  local heldStamp, dayBits, allSeries = string.match(headerOf(name) or '', '^(%S*) (%d+) %d+(.*)')
  if heldStamp ~= stamp then
    return {name, stamp, 0, redis.call('HGET', prefix .. name, SERIES_NAMES_FIELD), {}, {}}
  end
  local lists = {}
  if withLists then
    local days, fields, owners = selectDays(month, tonumber(dayBits)), {}, {}
    for series in string.gmatch(allSeries, '[^\n]+') do
      for _, day in ipairs(isSelected(series) and days or {}) do
        fields[#fields + 1], owners[#owners + 1] = day .. ' ' .. series, series
      end
    end
    for i, list in ipairs(hmgetInChunks(prefix .. leadersOf(name), fields)) do
      if list then
        lists[#lists + 1], lists[#lists + 2] = owners[i], list
      end
    end
  end
  return {name, stamp, 1, '', lists, {}}
end

-- Nothing if there are too many. A read-only user may run neither HLEN nor HKEYS.
local function leadingFields(name)
  local fields, seen, cursor, page = {}, 0, '0', nil
  repeat
    cursor, page = unpack(redis.call('HSCAN', prefix .. leadersOf(name), cursor, 'COUNT', 1000))
    seen = seen + #page / 2
    if seen > maxLiveLeaders then
      return nil
    end
    for i = 1, #page, 2 do
      fields[#fields + 1] = page[i] ~= HEADER_FIELD and isSelected(page[i]) and page[i] or nil
    end
  until cursor == '0'
  return fields
end

local function listLive(name)
  local bounds = headerOf(name) and boundsOf(name) or ''
  local fields = bounds ~= '' and (not withLists and {} or leadingFields(name))
  if not fields then
    return {name, '', 0, '', {}, {}}
  end
  local lists, counters = {}, {}
  for series, band in pairs(withLists and cjson.decode(bounds) or {}) do
    if type(band) == 'table' and isSelected(series) then
      lists[#lists + 1], lists[#lists + 2], lists[#lists + 3] = string.sub(series, 1, -2), band[1], band[2]
    end
  end
  for i, value in ipairs(hmgetInChunks(prefix .. name, fields)) do
    counters[2 * i - 1], counters[2 * i] = fields[i], value or '0'
  end
  return {name, bounds, 1, '', lists, counters}
end

-- It must not pass for a shard without counts.
if not string.find(layout, '^3 ') or not allKeysExist() then
  return {'lost', {}}
end

local hashes, needsScope = {}, not withLists
for _, name in ipairs(names) do
  local date, month = tonumber(string.match(name, '^live:(%d+)')), tonumber(string.match(name, '^sealed:(%d+)'))
  local hash = date and date >= fromDay and date <= toDay and listLive(name)
    or month and month * 100 + 31 >= fromDay and month * 100 < toDay and listSealed(name, month)
  -- Leaders do not cover the pages of a flood, so a reader must know of them.
  local pagedMonth = withLists and tonumber(string.match(name, '^sealed%-pages:(%d+)'))
  if pagedMonth and pagedMonth * 100 + 31 >= fromDay and pagedMonth * 100 < toDay then
    hash = {name, '', 0, '', {}, {}}
  end
  if hash then
    hashes[#hashes + 1], needsScope = hash, needsScope or hash[3] == 0
  end
end
return {needsScope and cursorScope() or '', hashes}
