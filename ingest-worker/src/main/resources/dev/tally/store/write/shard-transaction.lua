#!lua
-- Compares a shard's positions and, only if they are as expected, applies its increments and moves them.
-- Returns how many increments it parked. Having changed nothing, it returns -1, or -2 if only a packed month was stale.
--#include shard/common.lua
--#include shard/live-counters.lua
--#include shard/sealed-months.lua
--#include write/backfill.lua
--#include shard/sketch-index.lua
--#include write/add-visitors.lua

-- From this size one HMGET and one HSET cost half as much as a HINCRBY each.
local BULK_FROM = 32
-- Lua's doubles hold the sum of two such numbers exactly.
local EXACT_DIGITS = 15

local step = cjson.decode(nextArg())
if layout ~= step.layout or not fieldsEqual(meta, step.fields, step.expected) or not allKeysExist() then
  return -1
end

requirePermissions({'HSET', meta, '', ''}, {'HSETNX', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta}, {'TYPE', meta})
requireWritable('fresh')

local groups, lives = {}, {}
for _, group in ipairs(step.groups) do
  if monthOf(group.key) >= floor then
    local live = lives[group.key]
    if not live then
      local held = requireWritable(group.key)
      live = {names = split(listed[group.key] and held, '[^\n]+')}
      live.named = asSet(live.names)
      lives[group.key] = live
    end
    if not live.named[group.series] then
      if #live.names < MAX_SERIES_NAMES then
        live.names[#live.names + 1], live.changed = group.series, true
      else
        group.rare = true
        requireWritable(rareKeyOf(group.key))
      end
    end
    groups[#groups + 1] = group
  end
end
if #groups > 0 then
  requirePermissions({'HINCRBY', meta, '', '1'}, {'ZADD', meta, '0', ''}, {'RPUSH', meta, ''})
  requireWritable('parked')
end

local writeMonths = step.months > 0 and prepareBackfill(step.months)
if step.months > 0 and not writeMonths then
  return -2
end

if argsRead < #ARGV then
  local addVisits = prepareVisits(argsRead + 1)
  if not addVisits then
    return -1
  end
  addVisits()
end
if writeMonths then
  writeMonths()
end

local parked = 0

local function increment(name, field, count)
  if not addCount(prefix .. name, field, count) then
    redis.call('RPUSH', registerKey('parked'), name .. ' ' .. count .. ' ' .. field)
    parked = parked + 1
  end
end

-- Most counts are the same few small numbers, and looking one up costs far less than converting it again.
local function remembering(convert)
  return setmetatable({}, {__index = function(known, from)
    known[from] = convert(from)
    return known[from]
  end})
end

local exactNumberOf = remembering(function(text)
  local value = #text <= EXACT_DIGITS and tonumber(text)
  return value and value % 1 == 0 and value or false
end)
local textOf = remembering(function(number) return string.format('%d', number) end)

local function incrementInBulk(name, fields, counts)
  local before = hmgetInChunks(prefix .. name, fields)
  local writes, size = {}, 0
  for i = 1, #fields do
    local held, sum = before[i], counts[i]
    if held then
      local old, added = exactNumberOf[held], exactNumberOf[sum]
      sum = old and added and textOf[old + added]
    end
    if sum then
      writes[size + 1], writes[size + 2], size = fields[i], sum, size + 2
    else
      increment(name, fields[i], counts[i])
    end
  end
  callInChunks('HSET', prefix .. name, writes)
end

for name, live in pairs(lives) do
  if live.changed then
    redis.call('HSET', registerKey(name), SERIES_NAMES_FIELD, table.concat(live.names, '\n'))
  end
end

for _, group in ipairs(groups) do
  local fields, counts, totalField = group.fields, group.counts, group.series .. '\n'
  if #fields >= BULK_FROM and step.distinct then
    incrementInBulk(group.key, fields, counts)
  else
    for i = 1, #fields do
      increment(group.key, fields[i], counts[i])
    end
  end
  for _, part in ipairs(group.total) do
    increment(group.key, totalField, part)
  end
  if group.rare then
    local members = {'0', rareMember(totalField)}
    for i = 1, #fields do
      members[2 * i + 1], members[2 * i + 2] = '0', rareMember(fields[i])
    end
    callInChunks('ZADD', registerKey(rareKeyOf(group.key)), members)
  end
end

callInChunks('HSET', meta, step.updates)
if step.holes ~= '' then
  redis.call('HSET', meta, 'holes', (hmgetInChunks(meta, {'holes'})[1] or '') .. step.holes)
end
for _, partition in ipairs(step.awaited) do
  redis.call('HSETNX', registerKey('fresh'), partition, '0')
end
if listed.fresh then
  callInChunks('HSET', prefix .. 'fresh', step.fresh)
  callInChunks('HDEL', prefix .. 'fresh', step.retired)
end
saveKeyList()
return parked
