#!lua flags=no-writes
-- A sealed hash's series names, then the packed month of each entity given.
local name = take()
return listed[name] and redis.call('HMGET', prefix .. name, NAMES, unpack(ARGV, 2)) or {}
