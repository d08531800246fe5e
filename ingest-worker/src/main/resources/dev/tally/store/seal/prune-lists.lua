#!lua flags=allow-oom
-- Takes counters that are gone out of the given parts of a live hash's lists, and removes the hash if that empties it.
-- Returns how many of the parts it went through, as it stops before it has held Redis for long.
--#include shard/common.lua

local MAX_COUNTERS = 3000

local wantedLayout, name = nextArg(), nextArg()
local parts, key = nextArgs(#ARGV - argsRead), prefix .. name
if layout ~= wantedLayout or not listed[name] or not allKeysExist() then
  return #parts
end
requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta}, {'HLEN', meta})
requireSlotNotMigrating()
requireWritable(name)

local done, checked = 0, 0
while done < #parts and checked < MAX_COUNTERS do
  done = done + 1
  local part = parts[done]
  local text = redis.call('HGET', key, part) or '0'
  local chunks, fields = tonumber(string.match(text, '^%d*')) or 0, split(text, '\254([^\254]+)')
  local kept, seen = {}, {}
  for i, count in ipairs(hmgetInChunks(key, fields)) do
    if count and not seen[fields[i]] then
      kept[#kept + 1], seen[fields[i]] = fields[i], true
    end
  end
  -- A head forgets only its last chunks, so the others keep their numbers under a reader.
  while chunks > 0 and not redis.call('HGET', key, part .. '\254' .. (chunks - 1)) do
    chunks = chunks - 1
  end
  if #kept == 0 and chunks == 0 then
    redis.call('HDEL', key, part)
  else
    redis.call('HSET', key, part, chunks .. (#kept > 0 and '\254' or '') .. table.concat(kept, '\254'))
  end
  checked = checked + 1 + #fields
end
deleteIfEmpty(name)
saveKeyList()
return done
