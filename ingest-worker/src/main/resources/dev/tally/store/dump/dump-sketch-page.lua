#!lua flags=allow-oom
-- A page of a backup's sketches: the next of the index scan, or once that is over, those that have changed since it began.
-- Returns 1 if the copy starts again, the new token's position in the journal, the first position not read, names and
-- sketches in turn, and the scan's cursor if it goes on.
--#include shard/common.lua
--#include shard/sketch-index.lua
--#include dump/sketch-journal.lua

local JOURNAL_SECONDS = 60

local token, at, unread, newToken, month, member =
  nextArg(), nextArg(), tonumber(nextArg()), nextArg(), tonumber(nextArg()), nextArg()
requirePermissions({'RPUSH', meta, ''}, {'EXPIRE', meta, '1'}, {'GET', meta})
requireSlotNotMigrating()
local restarted = not journalHasToken(token, at)
local length = redis.call('RPUSH', journal, newToken)
redis.call('EXPIRE', journal, JOURNAL_SECONDS)
if restarted then
  unread, month, member = length, 0, ''
end

local found, cursor = {}, {}
if month then
  cursor = {scanIndexes(indexes(), '-', '+', month, member, function(index, _, each)
    found[#found + 1], found[#found + 2] = index .. ':' .. each, readSketch(sketchKey(index, each))
  end)}
end
if #cursor == 0 then
  unread = readChanges(unread, found)
end
return {restarted and 1 or 0, length - 1, unread, found, cursor}
