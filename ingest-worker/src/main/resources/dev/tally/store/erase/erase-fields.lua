#!lua flags=allow-oom
-- Replaces fields in some of a shard's hashes, if all are still as the caller read them. An empty value is no field.
-- Returns 1, or 0 if it changed nothing.
--#include shard/common.lua

local wantedLayout, version, stamp = nextArg(), nextArg(), nextArg()
if layout ~= wantedLayout or not fieldsEqual(meta, {'erasures'}, {version}) or not allKeysExist() then
  return 0
end
requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta}, {'HLEN', meta})
requireSlotNotMigrating()

local hashes = {}
while argsRead < #ARGV do
  local name, count = nextArg(), tonumber(nextArg())
  local fields, before, after = nextArgs(count), nextArgs(count), nextArgs(count)
  requireWritable(name)
  if listed[name] and not fieldsEqual(prefix .. name, fields, before) then
    return 0
  elseif not listed[name] and (table.concat(before) ~= '' or not isKept(name)) then
    return 0
  end
  hashes[#hashes + 1] = {name = name, fields = fields, after = after}
end

for _, hash in ipairs(hashes) do
  local name, writes, emptied = hash.name, {}, {}
  for i, field in ipairs(hash.fields) do
    if hash.after[i] == '' then
      emptied[#emptied + 1] = field
    else
      writes[#writes + 1], writes[#writes + 2] = field, hash.after[i]
    end
  end
  dropLeaders(name)
  callInChunks('HSET', registerKey(name), writes)
  callInChunks('HDEL', prefix .. name, emptied)

  if string.find(name, 'live:') then
    deleteIfEmpty(name)
  else
    redis.call('HSET', meta, 'stamp:' .. name, stamp)
    if not exists(name) then
      deleteKey(name)
    end
  end
end
-- Fences a sealer of visits, which would write back what it had read.
redis.call('HDEL', meta, 'sealing')
saveKeyList()
return 1
