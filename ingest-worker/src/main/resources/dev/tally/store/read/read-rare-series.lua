#!lua flags=no-writes
-- The next page of a flood that read-entities.lua left unread, and where the one after begins. Returns nothing if the page may
-- not be added to that reply: counts were sealed or lost since, or the shard has gone back in time.
--#include shard/common.lua
--#include read/rare-series.lua
--#include shard/freshness.lua

local wantedLayout, asOf, name, entity, version, from = take(), tonumber(take()), take(), take(), take(), take()
if layout ~= wantedLayout or not listed[rareOf(name)] or not isIntact() or versionOf(name) ~= version
  or freshness() < asOf then
  return {}
end
local lines, following = rarePage(name, entity, from, '(' .. entity .. APART .. APART)
return {lines, following}
