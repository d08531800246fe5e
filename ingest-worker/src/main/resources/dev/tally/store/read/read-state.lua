#!lua flags=no-writes
-- Returns the fields and values of meta, and of the freshness hash.
--#include shard/common.lua

-- A read-only user may not run HGETALL.
local function scanAll(key)
  local all, cursor, page = {}, '0', nil
  repeat
    cursor, page = unpack(redis.call('HSCAN', key, cursor, 'COUNT', 1000))
    for _, text in ipairs(page) do
      all[#all + 1] = text
    end
  until cursor == '0'
  return all
end

return {scanAll(meta), listed.fresh and scanAll(prefix .. 'fresh') or {}}
