#!lua flags=allow-oom
-- One step of a shard's migration. It first takes the newest version, which fences the workers of earlier releases.
-- Format 2 kept each sketch in a key of its own, named by a sorted set that meta lists or had discarded.
-- 'read' returns an index with its first members, their sketches and their entities' packed values.
-- 'move' replaces those sketches by new packed values, unless the old ones have changed.
-- 'drop' unlinks some sketches of a shard that is about to be replaced.
-- Formats 1 and 2 indexed a live hash's unnamed series in a sorted set. 'read' first moves those into the hash's lists.
-- Otherwise it returns 1 if there is more to do, or 0.
--#include shard/common.lua
--#include shard/counter-lists.lua
--#include migrate/rare-sets.lua

local SKETCHES_A_CALL = 1000
local BYTES_A_CALL = 1024 * 1024

local wantedLayout, action = nextArg(), nextArg()
local discarded = split(redis.call('HGET', meta, 'uvDiscards'), '(%S+)=%d+')
local rareSet
for name in string.gmatch(action == 'read' and head[2] or '', 'rare:%S+') do
  rareSet = rareSet or exists(name) and name
end
local isOurs = layout == wantedLayout or layout == ''
if not isOurs or (#discarded == 0 and (layout == '' or head[1] == layout) and not hasFormat2Sketches and not rareSet) then
  return 0
end
requirePermissions({'HSET', meta, '', ''}, {'UNLINK', meta})
requireSlotNotMigrating()
if layout ~= '' and head[1] ~= layout then
  redis.call('HSET', meta, 'layout', layout)
  if redis.call('HGET', meta, 'uvStrays') then
    redis.call('HDEL', meta, 'uvStrays')
  end
  return 1
end
requirePermissions({'HDEL', meta, ''}, {'TYPE', meta}, {'ZREM', meta, ''}, {'ZRANGEBYLEX', meta, '-', '+'})

local function firstMembers(index)
  return redis.call('ZRANGEBYLEX', prefix .. index, '-', '+', 'LIMIT', 0, SKETCHES_A_CALL)
end

if rareSet then
  local live, members = 'live' .. string.sub(rareSet, 5), firstMembers(rareSet)
  if listed[live] and exists(live) then
    callInChunks('HSET', prefix .. live, listCounters(prefix .. live, fieldsOfRare(members)))
  end
  callInChunks('ZREM', prefix .. rareSet, members)
  if not exists(rareSet) then
    deleteKey(rareSet)
  end
  saveKeyList()
  return 1
end

local function unlinkSketches(index, members)
  for _, member in ipairs(members) do
    redis.call('UNLINK', prefix .. index .. ':' .. member)
  end
  callInChunks('ZREM', prefix .. index, members)
  if not exists(index) then
    deleteKey(index)
  end
  saveKeyList()
  return 1
end

-- Lists a name that has no key, so that the shard counts as damaged.
local function markLost(index)
  registerKey('visitorslost:' .. monthOf(index))
end

local function readSketch(index, member)
  local key = prefix .. index .. ':' .. member
  return redis.call('TYPE', key).ok == 'string' and redis.call('GET', key) or ''
end

if action == 'move' then
  local index, anyLost = nextArg(), nextArg() == 'true'
  local packed, members = 'visitors:' .. monthOf(index), nextArgs(tonumber(nextArg()))
  local count = tonumber(nextArg())
  local entities, before, writes = nextArgs(count), nextArgs(count), nextArgs(#ARGV - argsRead)
  local isThere = exists(packed) and listed[packed]
  -- Another worker may have taken this step.
  if not listed[index] or firstMembers(index)[1] ~= members[1]
      or not (isThere and fieldsEqual(prefix .. packed, entities, before) or not isThere and table.concat(before) == '') then
    return 1
  end
  if anyLost or (listed[packed] and not isThere) then
    markLost(index)
  end
  if #writes > 0 then
    redis.call('HSET', meta, 'stamp:' .. packed, redis.sha1hex(stampOf(packed) .. table.concat(writes)))
    callInChunks('HSET', registerKey(packed), writes)
  end
  return unlinkSketches(index, members)
end

for _, index in ipairs(discarded) do
  if not listed[index] and exists(index) then
    return unlinkSketches(index, firstMembers(index))
  end
end
if #discarded > 0 then
  redis.call('HDEL', meta, 'uvDiscards')
  return 1
end

local index = string.match(head[2], 'uv:%S+')
local members = exists(index) and firstMembers(index) or {}
local isExpired = monthOf(index) < visitorFloor()
if action == 'drop' or isExpired or #members == 0 then
  if not isExpired then
    markLost(index)
  end
  return unlinkSketches(index, members)
end

requirePermissions({'GET', meta})
local packed, found, bytes, previous = 'visitors:' .. monthOf(index), {}, 0, nil
local isThere = exists(packed) and listed[packed]
for _, member in ipairs(members) do
  local entity = string.match(member, '^[^\255]*')
  local sketch, held = readSketch(index, member), isThere and entity ~= previous and redis.call('HGET', prefix .. packed, entity) or ''
  found[#found + 1], previous, bytes = {member, sketch, held}, entity, bytes + #sketch
  if bytes > BYTES_A_CALL then
    break
  end
end
return {index, found}
