#!lua flags=no-writes
-- Whether a shard is here: its layout, over how many servers its store is spread, the backup that it came from, and
-- when it was last backed up.
-- Every command begins with this, so it also checks the rights that reading needs.
requireRights({'HGET', meta, ''}, {'HVALS', meta}, {'HSCAN', meta, '0'}, {'EXISTS', meta}, {'LLEN', meta},
  {'ZRANGEBYLEX', meta, '-', '+'})
return redis.call('HMGET', meta, 'layout', 'servers', 'restored', 'backedUp')
