#!lua flags=no-writes
-- The header of a sealed hash's leaders, whatever its stamp; the size of that hash; and the lists under the given fields.
--#include shard/common.lua
--#include leaders/leaders.lua

local name = nextArg()
local header = headerOf(name)
if not header then
  return {'', 0, {}}
end
local fields = nextArgs(#ARGV - argsRead)
return {header, redis.call('HLEN', prefix .. name), hmgetInChunks(prefix .. leadersOf(name), fields)}
