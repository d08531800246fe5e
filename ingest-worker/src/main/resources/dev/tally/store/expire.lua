#!lua flags=allow-oom
-- Raises a shard's floor month and unlinks the counts below it. Visitors have a floor of their own.
local wantedLayout, newFloor = ARGV[1], ARGV[2]
if layout ~= wantedLayout or tonumber(newFloor) <= floor or not isIntact() then
  return 0
end
requireRights({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta})
for _, name in ipairs(names) do
  if (monthOf(name) or math.huge) < tonumber(newFloor) and not string.find(name, '^uv') then
    disown(name)
    redis.call('HDEL', meta, 'stamp:' .. name)
  end
end
redis.call('HSET', meta, 'floor', newFloor)
saveList()
return 1
