#!lua flags=no-writes
-- Whether a shard is here: its layout, over how many servers its store is spread, the backup that it came from,
-- when it was last backed up, and when it was made.
-- Every command begins with this, so it also checks the rights that reading needs.
--#include shard/common.lua

requirePermissions({'HGET', meta, ''}, {'HVALS', meta}, {'HSCAN', meta, '0'}, {'EXISTS', meta}, {'LLEN', meta},
  {'ZRANGEBYLEX', meta, '-', '+'})
return redis.call('HMGET', meta, 'layout', 'servers', 'restored', 'backedUp', 'made')
