#!lua flags=allow-oom
-- Pages through the indexes, from a month and a member, and looks for sketches that are missing. Told to 'mark', it
-- marks the shard as damaged. Given a month instead, it takes that month's missing sketches off its index.
-- Returns where to go on, or nothing at the end.
--#include shard/common.lua
--#include shard/sketch-index.lua

local action, fromMonth, after = ARGV[1], tonumber(ARGV[2]) or 0, ARGV[3]
requirePermissions({'HSET', meta, '', ''}, {'UNLINK', meta}, {'ZREM', meta, ''})
requireSlotNotMigrating()

local remaining = SKETCHES_PER_CALL
for _, index in ipairs(indexes()) do
  local month = monthOf(index)
  if month >= fromMonth and (action == 'mark' or tonumber(action) == month) then
    local members, keys = membersAfter(index, month == fromMonth and after or '', remaining), {}
    for i = 1, #members do
      keys[i] = sketchKey(index, members[i])
    end
    if #keys > 0 and redis.call('EXISTS', unpack(keys)) < #keys then
      if action == 'mark' then
        markSketchLost(index)
        saveKeyList()
        return {}
      end
      for i = 1, #keys do
        if redis.call('EXISTS', keys[i]) == 0 then
          redis.call('ZREM', prefix .. index, members[i])
        end
      end
      if not exists(index) then
        deleteKey(index)
        saveKeyList()
      end
    end
    remaining = remaining - #members
    if remaining == 0 then
      return {tostring(month), members[#members]}
    end
  end
end
return {}
