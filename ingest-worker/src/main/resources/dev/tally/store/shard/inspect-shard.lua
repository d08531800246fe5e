#!lua flags=allow-oom
-- A shard's state. It writes nothing, but does not say so, so that a replica refuses to give its stale answer.
-- Returns the time, the floor, each key's name and size (-1 if it is missing) and, if asked, meta and freshness.
-- Then comes a number that is 0 unless sketches await the sweep, or may have strayed. Last, if the shard exists, come
-- its retention and the one that waits.
--#include shard/common.lua

requireRights({'TYPE', meta}, {'TIME'}, {'HGETALL', meta}, {'HLEN', meta}, {'ZCARD', meta})

local sizes = {}
for i, name in ipairs(names) do
  sizes[i] = exists(name) and redis.call(SIZE[typeOf(name)], prefix .. name) or -1
end
local whole = ARGV[1] == 'whole'
return {
  redis.call('TIME')[1], floor, names, sizes,
  whole and redis.call('HGETALL', meta) or {},
  whole and listed.fresh and redis.call('HGETALL', prefix .. 'fresh') or {},
  #discards + #strays,
  layout ~= '' and redis.call('HMGET', meta, 'retention', 'retentionWaiting') or {},
}
