#!lua flags=allow-oom
-- Records when the store was last backed up.
--#include shard/common.lua

return layout == '' and 0 or redis.call('HSET', meta, 'backedUp', ARGV[1])
