#!lua flags=no-writes
-- The topics that the shard has ever read. Then for every mapping that it has recorded: its text; 2 if a partition is
-- being counted under it, 1 if one was, and else 0; and its time in meta's "until", if any.
-- Returns a word if there is no shard.
--#include shard/common.lua

if layout == '' then
  return 'missing'
end
local fields, cursor, found = {}, '0', nil
repeat
  cursor, found = unpack(redis.call('HSCAN', meta, cursor, 'COUNT', 1000))
  for i = 1, #found, 2 do
    fields[found[i]] = found[i + 1]
  end
until cursor == '0'

local use, topics = {}, {}
for field, value in pairs(fields) do
  local partition, id = string.match(field, '^history:(.*)'), nil
  if partition or string.find(field, '^former:') then
    for each in string.gmatch(value, '%d=(%x+)') do
      id, use[each] = each, use[each] or 1
    end
  end
  if partition then
    topics[#topics + 1] = string.match(partition, '^(.*)%-%d+$')
  end
  -- A partition that workers no longer read keeps its history, but has no freshness.
  if id and partition and listed.fresh and redis.call('HGET', prefix .. 'fresh', partition) then
    use[id] = 2
  end
end

local mappings = {}
for field, text in pairs(fields) do
  local id = string.match(field, '^mapping:(.*)')
  if id then
    mappings[#mappings + 1] = {text, use[id] or 0, fields['until:' .. id] or ''}
  end
end
return {topics, mappings}
