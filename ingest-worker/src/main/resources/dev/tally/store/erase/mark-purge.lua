#!lua flags=allow-oom
-- 'begin' leaves a token before a search of the shard for erased data. 'end' says that the search found none, and counts
-- only if the token is still there, which shows that the shard has not gone back meanwhile.
-- Returns 1 if the shard is purged, 0 if it is not, or -1 if it is damaged or has other erasures.
--#include shard/common.lua

-- A few dozen tokens. A search whose token is pushed out is repeated.
local MAX_BYTES = 2000

-- A scan's cursor means nothing to another server, so the token names this one.
local wantedLayout, version, action, token = nextArg(), nextArg(), nextArg(), nextArg() .. serverId()
local held = redis.call('HMGET', meta, 'erasures', 'erased', 'erasing')
if layout ~= wantedLayout or held[1] ~= version or not allKeysExist() then
  return -1
elseif held[2] == version then
  return 1
end
requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta})

if action == 'begin' then
  redis.call('HSET', meta, 'erasing', string.sub((held[3] or '') .. ' ' .. token, -MAX_BYTES))
  return 0
elseif not string.find(held[3] or '', token, 1, true) then
  return 0
end

-- Leaders name entities. Workers make them anew, from what is left.
requireSlotNotMigrating()
for _, name in ipairs(names) do
  dropLeaders(name)
end
redis.call('HSET', meta, 'erased', version)
redis.call('HDEL', meta, 'erasing')
saveKeyList()
return 1
