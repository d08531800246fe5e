#!lua flags=no-writes
-- The names of a shard's keys.
return names
