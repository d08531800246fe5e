#!lua flags=no-writes
-- The next page of a flood that read-entities.lua left unread, and where the one after begins. Returns nothing if the page may
-- not be added to that reply: counts were sealed or lost since, or the shard has gone back in time.
--#include shard/common.lua
--#include read/rare-series.lua
--#include shard/freshness.lua

local wantedLayout, asOf, name, entity, version, from = nextArg(), tonumber(nextArg()), nextArg(), nextArg(), nextArg(), nextArg()
if layout ~= wantedLayout or not listed[rareKeyOf(name)] or not allKeysExist() or versionOf(name) ~= version
  or freshness() < asOf then
  return {}
end
local lines, following = rarePage(name, entity, from, '(' .. entity .. SEPARATOR .. SEPARATOR)
return {lines, following}
