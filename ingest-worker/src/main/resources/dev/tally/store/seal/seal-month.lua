#!lua flags=allow-oom
-- Replaces live fields by packed months that already include them, if both are still as the sealer read them.
-- Returns 1, or 0 if it changed nothing.
--#include shard/common.lua
--#include shard/sealed-months.lua

local wantedLayout, name, oldNames, newNames = take(), take(), take(), take()
local count = tonumber(take())
local entities, before, after = takeList(count), takeList(count), takeList(count)
if layout ~= wantedLayout or monthOf(name) < floor or not isIntact() then
  return 0
end

requireRights({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta}, {'ZREM', meta, ''}, {'HLEN', meta},
  {'TIME'})
requireSettledSlot()
requireWritable(name)
if listed[name] then
  if not holds(prefix .. name, {NAMES}, {oldNames}) or not holds(prefix .. name, entities, before) then
    return 0
  end
elseif oldNames .. table.concat(before) ~= '' then
  return 0
end

local lives = {}
while taken < #ARGV do
  local live, size = take(), tonumber(take())
  local fields = takeList(size)
  if not listed[live] or not holds(prefix .. live, fields, takeList(size)) then
    return 0
  end
  requireWritable(rareOf(live))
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
  local rare = rareOf(live)
  if redis.call('HLEN', prefix .. live) <= 1 then
    disown(live)
    disown(rare)
  elseif listed[rare] then
    local members = {}
    for i = 1, #fields do
      members[i] = rareMember(fields[i])
    end
    callInChunks('ZREM', prefix .. rare, members)
    if not exists(rare) then
      disown(rare)
    end
  end
end
saveList()
return 1
