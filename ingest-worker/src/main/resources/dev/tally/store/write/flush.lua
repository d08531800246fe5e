#!lua
-- Applies a batch's increments to a shard and moves a lease's offsets, if the lease has the expected sequence number.
-- Returns how many increments it parked. Having changed nothing, it returns -1, or -2 if only a packed month was stale.
-- ARGV: the flush as JSON; the expected number; pairs for meta, the sequence number's first; parts; packed months; visits.
-- A part has up to FIELDS_AT_ONCE increments of one live hash. A small flush has its parts in its JSON, as `lives`.
--
-- A usual flush adds small numbers to live hashes that need no new series name. Its counts take HSET alone, so it needs no
-- check of permissions, and it returns above the includes, whose cost grows with the shard's keys.

-- Lua's doubles hold the sum of two such numbers exactly.
local EXACT_DIGITS = 15
-- As in IncrementEncoder. Their pairs stay below the 8,000 values that unpack can give.
local FIELDS_AT_ONCE = 3000
-- About 60 key names.
local KEY_LIST_WINDOW = 960

if redis.pcall('HGET', KEYS[1], ARGV[3]) ~= ARGV[2] then
  return -1
end
local flush = cjson.decode(ARGV[1])
local lastMetaArg = flush.lastMetaArg or #ARGV

-- Looks for lost keys in one window of the shard's list. Each flush to every shard asks for the next.
if flush.window then
  local list = ' ' .. (redis.call('HGET', KEYS[1], 'keys') or '') .. ' '
  local from, keys = flush.window % math.ceil(#list / KEY_LIST_WINDOW) * KEY_LIST_WINDOW, {KEYS[1]}
  for name in string.gmatch(string.sub(list, from + 1, from + KEY_LIST_WINDOW + 64), ' ([^ ]+)%f[ ]') do
    keys[#keys + 1] = string.sub(KEYS[1], 1, -5) .. name
  end
  if redis.call('EXISTS', unpack(keys)) < #keys then
    return -1
  end
end

-- Most counts are tiny, and looking one up costs far less than converting it.
local NUMBERS = {['1'] = 1, ['2'] = 2, ['3'] = 3, ['4'] = 4, ['5'] = 5, ['6'] = 6, ['7'] = 7, ['8'] = 8}
local TEXTS = {'1', '2', '3', '4', '5', '6', '7', '8', '9', '10', '11', '12', '13', '14', '15', '16'}

-- Works out the new values of a live hash, and writes nothing. It sets live.writes, a list of argument lists for HSET;
-- live.inexact, the places of the fields that need HINCRBY; and live.leaders, the counters that leave their series'
-- bounds, as arguments for HSET. Returns the hash's series names, if it has any.
local function computeSums(live, isEmpty)
  local fields, counts, isDistinct = live.fields, live.counts, not flush.hasRepeats
  local held = isEmpty and {} or redis.pcall('HMGET', live.key, '\255names', '\255bounds', unpack(fields))
  local bounds, inexact, leaders = held[2] and cjson.decode(held[2]), nil, nil
  local series, seriesEnd, low, high = 0, bounds and 0 or math.huge, 0, 0
  -- A table that is made at its full size need not grow.
  local writes, size = {unpack(fields, 1, 2 * #fields)}, 0
  for i = 1, #fields do
    while i > seriesEnd do
      -- Each series has a total, whose field names it. One that is newer than the bounds has them at zero.
      series = series + 1
      local band = bounds[fields[live.firstTotal + series - 1] or '']
      seriesEnd, low, high = live.seriesEnds[series] or math.huge, band and band[1] or 0, band and band[2] or 0
    end
    local old, sum, leaves = held[i + 2], isDistinct and counts[i], false
    if old and sum then
      local a = NUMBERS[old] or #old <= EXACT_DIGITS and tonumber(old)
      local b = NUMBERS[sum] or #sum <= EXACT_DIGITS and tonumber(sum)
      local new = a and b and a + b
      sum = new and (TEXTS[new] or a % 1 == 0 and string.format('%d', new))
      leaves = bounds and sum and (new > high and a <= high or new < low and a >= low)
    elseif sum and bounds then
      local new = NUMBERS[sum] or tonumber(sum)
      leaves = new > high or new < low
    end
    if sum then
      writes[size + 1], writes[size + 2], size = fields[i], sum, size + 2
    else
      inexact, leaves = inexact or {}, bounds
      inexact[#inexact + 1] = i
    end
    if leaves and i < live.firstTotal then
      leaders = leaders or {}
      leaders[#leaders + 1], leaders[#leaders + 2] = fields[i], ''
    end
  end
  live.held, live.inexact, live.leaders = held, inexact, leaders
  live.writes = {size > 0 and (inexact and {unpack(writes, 1, size)} or writes) or nil}
  return held[1]
end

local function appendVisits(log)
  local first = #ARGV - log.fromEnd + 1
  local last = first + log.size - 1
  for from = first, last, 2 * FIELDS_AT_ONCE do
    redis.call('ZADD', log.key, unpack(ARGV, from, math.min(from + 2 * FIELDS_AT_ONCE - 1, last)))
  end
end

local function writeSums(live)
  if live.leaders then
    -- Leaders must never fail a flush. Without its bounds, a live hash has none.
    if type(redis.pcall('HSET', (string.gsub(live.key, '}:live:', '}:leaders:')), unpack(live.leaders))) == 'table' then
      redis.call('HDEL', live.key, '\255bounds')
    end
  end
  for i = 1, #live.writes do
    redis.call('HSET', live.key, unpack(live.writes[i]))
  end
end

local function writeLease()
  -- Comes once for each minute of events. A shard without the field claims no minutes, and must not begin to.
  if flush.minutesFrom
    and tonumber(flush.minutesFrom) > (tonumber(redis.call('HGET', KEYS[1], 'minutesFrom')) or math.huge) then
    redis.call('HSET', KEYS[1], 'minutesFrom', flush.minutesFrom)
  end
  for first = 3, lastMetaArg, 2 * FIELDS_AT_ONCE do
    redis.call('HSET', KEYS[1], unpack(ARGV, first, math.min(first + 2 * FIELDS_AT_ONCE - 1, lastMetaArg)))
  end
  if flush.fresh then
    redis.call('HSET', KEYS[2], unpack(flush.fresh))
  end
end

--#include shard/counter-lists.lua

-- Adds to live.writes the lists of those new counters that a reader cannot find by the hash's series names.
local function listNewCounters(live, unnamed, isEmpty)
  if not live.ofBreakdowns and not unnamed then
    return
  end
  local new = {}
  for i, field in ipairs(live.fields) do
    if not live.held[i + 2]
      and (live.ofBreakdowns and isOfValue(field) or unnamed and unnamed[string.match(field, '^[^\n]*\n')]) then
      new[#new + 1] = field
    end
  end
  local writes = listCounters(live.key, new, isEmpty)
  for first = 1, #writes, 2 * FIELDS_AT_ONCE do
    live.writes[#live.writes + 1] = {unpack(writes, first, math.min(first + 2 * FIELDS_AT_ONCE - 1, #writes))}
  end
end

local function isUsual(live)
  local seriesNames, unnamed = computeSums(live, false), nil
  if not seriesNames or live.inexact then
    return false
  end
  -- A total's field is its series and a line feed.
  seriesNames = '\n' .. seriesNames .. '\n'
  for i = live.firstTotal, #live.fields do
    if not string.find(seriesNames, '\n' .. live.fields[i], 1, true) then
      if not unnamed and select(2, string.gsub(seriesNames, '\n', '')) <= MAX_SERIES_NAMES then
        return false
      end
      unnamed = unnamed or {}
      unnamed[live.fields[i]] = true
    end
  end
  listNewCounters(live, unnamed, false)
  return true
end

local hasLeaseTime = not flush.fresh or type(redis.pcall('HGET', KEYS[2], flush.fresh[1])) == 'string'
local usual = not flush.hasNewKeys and not flush.parts and hasLeaseTime and not flush.months
for i = 1, #flush.lives do
  usual = usual and isUsual(flush.lives[i])
end
local visitLogs = flush.visitLogs or {}
for i = 1, #visitLogs do
  local size = usual and redis.pcall('ZCARD', visitLogs[i].key)
  usual = type(size) == 'number' and size > 0 and redis.acl_check_cmd('HSET', KEYS[1], '', '')
end
if usual then
  for i = 1, #visitLogs do
    appendVisits(visitLogs[i])
  end
  for i = 1, #flush.lives do
    writeSums(flush.lives[i])
  end
  writeLease()
  return 0
end

--#include shard/common.lua
--#include shard/live-counters.lua
--#include shard/sealed-months.lua
--#include write/backfill.lua

if not allKeysExist() or not hasLeaseTime then
  return -1
end
requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta}, {'TYPE', meta},
  {'HINCRBY', meta, '', '1'}, {'ZADD', meta, '0', ''}, {'RPUSH', meta, ''})
requireWritable('parked')

-- Names the series that there is room for. Returns the totals' fields of the others as a set, if there are any.
local function nameSeries(live, heldNames)
  local seriesNames, unnamed = split(heldNames, '[^\n]+'), {}
  local named, known = asSet(seriesNames), #seriesNames
  for i = live.firstTotal, #live.fields do
    local series = string.sub(live.fields[i], 1, -2)
    if not named[series] and #seriesNames < MAX_SERIES_NAMES then
      seriesNames[#seriesNames + 1], named[series] = series, true
    elseif not named[series] then
      unnamed[live.fields[i]] = true
    end
  end
  live.seriesNames = #seriesNames > known and table.concat(seriesNames, '\n')
  return next(unnamed) and unnamed
end

-- KEYS has every live hash that a part names.
for i = 2, #KEYS do
  local name = string.sub(KEYS[i], #prefix + 1)
  if name ~= 'fresh' and isKept(name) then
    requireWritable(name)
  end
end

argsRead = lastMetaArg + (flush.parts or 0)
local writeMonths = flush.months and prepareBackfill(flush.months)
if flush.months and not writeMonths then
  return -2
end
for _, log in ipairs(visitLogs) do
  log.name = string.sub(log.key, #prefix + 1)
  requireWritable(log.name)
end
for _, log in ipairs(visitLogs) do
  if monthOf(log.name) >= visitorFloor() then
    registerKey(log.name)
    appendVisits(log)
  end
end
if writeMonths then
  writeMonths()
end

local parked = 0

local function applyPart(live)
  local name = string.sub(live.key, #prefix + 1)
  if not isKept(name) then
    return
  end
  local isEmpty = not listed[name]
  listNewCounters(live, nameSeries(live, computeSums(live, isEmpty)), isEmpty)
  if live.seriesNames then
    redis.call('HSET', registerKey(name), SERIES_NAMES_FIELD, live.seriesNames)
  end
  for _, i in ipairs(live.inexact or {}) do
    if not addCount(live.key, live.fields[i], live.counts[i]) then
      redis.call('RPUSH', registerKey('parked'), name .. ' ' .. live.counts[i] .. ' ' .. live.fields[i])
      parked = parked + 1
    end
  end
  writeSums(live)
end

for _, live in ipairs(flush.lives) do
  applyPart(live)
end
-- One at a time, and collected in between, so that Lua's heap stays in the processor's cache.
for i = 1, flush.parts or 0 do
  applyPart(cjson.decode(ARGV[lastMetaArg + i]))
  collectgarbage('step', 200)
end
writeLease()
saveKeyList()
return parked
