#!lua flags=no-writes
-- The next page of an entity's rare series, in the form that read-commands.lua gives the first. Returns nothing if the
-- page may not be added to that one: counts were sealed or lost since, or the shard has gone back in time.
--#include shard/common.lua
--#include read/rare-series.lua
--#include shard/freshness.lua

local expectedLayout, asOf, name, entity, version, from = unpack(ARGV)
if layout ~= expectedLayout or not listed[rareKeyOf(name)] or not allKeysExist() or versionOf(name) ~= version
  or freshness() < tonumber(asOf) then
  return {}
end
local lines, cursor = rarePage(name, entity, from, '(' .. entity .. SEPARATOR .. SEPARATOR)
return {name, entity, lines, version, cursor}
