#!lua flags=no-writes
-- A sealed hash's stamp; then its series names and the packed month of each entity given.
local name = take()
if listed[name] and not exists(name) then
  -- It must not pass for empty under its stamp, as a failover may bring it back.
  return {'lost', {}}
end
return {stampOf(name), listed[name] and redis.call('HMGET', prefix .. name, NAMES, unpack(ARGV, 2)) or {}}
