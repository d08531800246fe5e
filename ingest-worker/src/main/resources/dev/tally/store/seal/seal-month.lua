#!lua flags=allow-oom
-- Replaces live fields by packed months that already include them, if both are still as the sealer read them.
-- Returns 1, or 0 if it changed nothing.
--#include shard/common.lua
--#include shard/sealed-months.lua

local wantedLayout, name, oldNames, newNames = nextArg(), nextArg(), nextArg(), nextArg()
local count = tonumber(nextArg())
local entities, before, after = nextArgs(count), nextArgs(count), nextArgs(count)
if layout ~= wantedLayout or monthOf(name) < floor or not allKeysExist() then
  return 0
end

requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta}, {'ZREM', meta, ''}, {'HLEN', meta},
  {'TIME'})
requireSlotNotMigrating()
requireWritable(name)
if listed[name] then
  if not fieldsEqual(prefix .. name, {SERIES_NAMES_FIELD}, {oldNames})
    or not fieldsEqual(prefix .. name, entities, before) then
    return 0
  end
elseif oldNames .. table.concat(before) ~= '' then
  return 0
end

local lives = {}
while argsRead < #ARGV do
  local live, size = nextArg(), tonumber(nextArg())
  local fields = nextArgs(size)
  if not listed[live] or not fieldsEqual(prefix .. live, fields, nextArgs(size)) then
    return 0
  end
  requireWritable(rareKeyOf(live))
  lives[live] = fields
end

local writes, emptied = {}, {}
for i = 1, count do
  if after[i] == '' then
    emptied[#emptied + 1] = entities[i]
  else
    writes[#writes + 1] = entities[i]
    writes[#writes + 1] = after[i]
  end
end
writeSealed(name, newNames, writes, emptied)

for live, fields in pairs(lives) do
  callInChunks('HDEL', prefix .. live, fields)
  local rare = rareKeyOf(live)
  if redis.call('HLEN', prefix .. live) <= 1 then
    deleteKey(live)
    deleteKey(rare)
  elseif listed[rare] then
    local members = {}
    for i = 1, #fields do
      members[i] = rareMember(fields[i])
    end
    callInChunks('ZREM', prefix .. rare, members)
    if not exists(rare) then
      deleteKey(rare)
    end
  end
end
saveKeyList()
return 1
