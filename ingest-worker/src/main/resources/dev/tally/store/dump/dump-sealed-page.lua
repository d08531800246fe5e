#!lua flags=no-writes
-- A sealed hash's stamp and size, the next cursor, and some fields with their values.
--#include shard/common.lua

local name, cursor = ARGV[1], ARGV[2]
local page = redis.call('HSCAN', prefix .. name, cursor, 'COUNT', 2000)
return {stampOf(name), redis.call('HLEN', prefix .. name), page[1], page[2]}
