#!lua flags=no-writes
-- Whether a shard is here: its layout, and over how many servers its store is spread.
return redis.call('HMGET', meta, 'layout', 'servers')
