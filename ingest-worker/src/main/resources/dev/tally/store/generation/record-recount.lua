#!lua flags=allow-oom
-- Sets shard 0's record of a recount, if `leftover` is as expected. Empty values remove it. Returns 1, or else 0.
--#include shard/common.lua

local expected, leftover, progress = nextArg(), nextArg(), nextArg()
local held = redis.call('HMGET', meta, 'leftover', 'successor')
if layout == '' or held[2] or (held[1] or '') ~= expected then
  return 0
elseif leftover == '' then
  redis.call('HDEL', meta, 'leftover', 'recount')
else
  redis.call('HSET', meta, 'leftover', leftover, 'recount', progress)
end
return 1
