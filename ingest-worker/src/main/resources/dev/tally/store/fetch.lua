#!lua flags=no-writes
-- A sealed hash's stamp; then its series names and the packed month of each entity given.
local name = take()
if listed[name] and not exists(name) then
  -- It must not pass for empty under its stamp, as a failover may bring it back.
  return {'lost', {}}
end
local fields = takeList(#ARGV - 1)
table.insert(fields, 1, NAMES)
return {stampOf(name), listed[name] and getAll(prefix .. name, fields) or {}}
