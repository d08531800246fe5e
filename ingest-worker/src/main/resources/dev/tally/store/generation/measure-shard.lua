#!lua flags=no-writes
-- About how many bytes a shard takes; 0 where the server does not tell.
--#include shard/common.lua

local bytes = 0
for _, name in ipairs(names) do
  bytes = bytes + (tonumber(redis.pcall('MEMORY', 'USAGE', prefix .. name, 'SAMPLES', 100)) or 0)
end
return bytes
