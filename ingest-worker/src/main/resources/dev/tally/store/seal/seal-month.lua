#!lua flags=allow-oom
-- Replaces live fields by packed values that already include them, if all are still as the sealer read them. The packed
-- hashes are one month, and the hours of any minutes among the live hashes.
-- Returns the first packed hash's stamp before and after, or 0 if it changed nothing.
--#include shard/common.lua
--#include shard/sealed-months.lua

if layout ~= nextArg() or not allKeysExist() then
  return 0
end

requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta},  {'HLEN', meta})
requireSlotNotMigrating()

local hashes = {}
for i = 1, tonumber(nextArg()) do
  local name, oldNames, newNames, count = nextArg(), nextArg(), nextArg(), tonumber(nextArg())
  local entities, before, after = nextArgs(count), nextArgs(count), nextArgs(count)
  if not isKept(name) then
    return 0
  end
  requireWritable(name)
  if listed[name] then
    if not fieldsEqual(prefix .. name, {SERIES_NAMES_FIELD}, {oldNames})
      or not fieldsEqual(prefix .. name, entities, before) then
      return 0
    end
  elseif oldNames .. table.concat(before) ~= '' then
    return 0
  end
  hashes[i] = {name = name, names = newNames, entities = entities, after = after}
end

local lives = {}
while argsRead < #ARGV do
  local live, size = nextArg(), tonumber(nextArg())
  local fields = nextArgs(size)
  if not listed[live] or not fieldsEqual(prefix .. live, fields, nextArgs(size)) then
    return 0
  end
  lives[live] = fields
end

local stampBefore = stampOf(hashes[1].name)
for _, hash in ipairs(hashes) do
  local writes, emptied = {}, {}
  for i, entity in ipairs(hash.entities) do
    if hash.after[i] == '' then
      emptied[#emptied + 1] = entity
    else
      writes[#writes + 1], writes[#writes + 2] = entity, hash.after[i]
    end
  end
  writeSealed(hash.name, hash.names, writes, emptied)
end

for live, fields in pairs(lives) do
  callInChunks('HDEL', prefix .. live, fields)
  deleteIfEmpty(live)
end
saveKeyList()
return {stampBefore, stampOf(hashes[1].name)}
