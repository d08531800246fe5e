#!lua flags=allow-oom
-- Removes a damaged shard whole, so that it is recounted as a lost one.
requireRights({'UNLINK', meta})
requireSettledSlot()
redis.call('UNLINK', meta)
for _, name in ipairs(names) do
  disown(name)
end
return 1
