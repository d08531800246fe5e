#!lua flags=allow-oom
-- Writes lists and a header, if the sealed hash has the header's stamp. Unless a header is expected, they replace all.
-- Returns 1, or 0 if it changed nothing.
--#include shard/common.lua
--#include leaders/leaders.lua

local wantedLayout, name, expectedHeader, server, header = nextArg(), nextArg(), nextArg(), nextArg(), nextArg()
if not isWritable(wantedLayout, name, server) or stampOf(name) ~= string.match(header, '^%S*')
  or (expectedHeader ~= '' and headerOf(name) ~= expectedHeader) then
  return 0
end
local key = registerKey(leadersOf(name))
if expectedHeader == '' then
  redis.call('UNLINK', key)
end
callInChunks('HSET', key, nextArgs(#ARGV - argsRead))
redis.call('HSET', key, HEADER_FIELD, header)
saveKeyList()
return 1
