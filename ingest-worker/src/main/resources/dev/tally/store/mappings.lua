#!lua flags=no-writes
-- The text of every mapping that the shard has recorded, or a word if there is no shard.
if layout == '' then
  return 'missing'
end
local texts, cursor, found = {}, '0', nil
repeat
  cursor, found = unpack(redis.call('HSCAN', meta, cursor, 'MATCH', 'mapping:*', 'COUNT', 1000))
  for i = 2, #found, 2 do
    texts[#texts + 1] = found[i]
  end
until cursor == '0'
return texts
