#!lua flags=allow-oom
-- Unlinks some sketches of a discarded index that is due by the second given. Returns 1, or 0 if there is none.
--#include shard/common.lua
--#include shard/sketch-index.lua

local due = readDiscards()
for index, second in pairs(due) do
  if tonumber(second) <= tonumber(ARGV[1]) then
    requirePermissions({'UNLINK', meta}, {'ZREM', meta, ''}, {'HSET', meta, '', ''}, {'HDEL', meta, ''})
    requireSlotNotMigrating()
    local members, keys = membersAfter(index, '', SKETCHES_PER_CALL), {}
    for i = 1, #members do
      keys[i] = sketchKey(index, members[i])
    end
    if #members > 0 then
      redis.call('UNLINK', unpack(keys))
      redis.call('ZREM', prefix .. index, unpack(members))
    end
    due[index] = #members == SKETCHES_PER_CALL and '0' or nil
    saveDiscards(due)
    return 1
  end
end
return 0
