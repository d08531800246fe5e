#!lua flags=allow-oom
-- Raises a shard's floor month for visitors, and discards the indexes below it.
local wantedLayout, newFloor = ARGV[1], ARGV[2]
if layout ~= wantedLayout or tonumber(newFloor) <= visitorFloor() or not isIntact() then
  return 0
end
requireRights({'HSET', meta, '', ''}, {'HDEL', meta, ''})
local due = readDiscards()
for _, index in ipairs(indexes()) do
  if monthOf(index) < tonumber(newFloor) then
    discard(index, due)
  end
end
redis.call('HSET', meta, 'uvFloor', newFloor)
saveDiscards(due)
saveList()
return 1
