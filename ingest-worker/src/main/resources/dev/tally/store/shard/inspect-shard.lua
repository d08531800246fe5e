#!lua flags=allow-oom
-- A shard's state. It writes nothing, but does not say so, so that a replica refuses to give its stale answer.
-- Returns each key's name and size (-1 if it is missing); if the shard exists, its retentions and minutes' fields;
-- the floor; and, if asked, meta and fresh.
--#include shard/common.lua

requirePermissions({'TYPE', meta}, {'HGETALL', meta}, {'HLEN', meta}, {'ZCARD', meta})

local sizes = {}
for i, name in ipairs(names) do
  sizes[2 * i - 1], sizes[2 * i] = name, exists(name) and redis.call(SIZE_COMMANDS[typeOf(name)], prefix .. name) or -1
end
local withHashes = ARGV[1] == 'true'
return {
  sizes,
  layout ~= '' and redis.call('HMGET', meta, 'retention', 'retentionWaiting', 'recent', 'minutesFrom') or {},
  floor,
  withHashes and redis.call('HGETALL', meta) or {},
  withHashes and listed.fresh and redis.call('HGETALL', prefix .. 'fresh') or {},
}
