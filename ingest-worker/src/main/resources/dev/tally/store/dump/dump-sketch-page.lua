#!lua flags=allow-oom
-- A page of a backup's sketches: the next of the walk, or once that is over, those that have changed since it began.
-- Returns 1 if the copy starts anew, the new token's place in the journal, the first place not read, names and
-- sketches in turn, and the walk's cursor if it goes on.
--#include shard/common.lua
--#include shard/sketch-index.lua
--#include dump/sketch-journal.lua

local JOURNAL_SECONDS = 60

local token, at, unread, newToken, month, member = nextArg(), nextArg(), tonumber(nextArg()), nextArg(), tonumber(nextArg()), nextArg()
requirePermissions({'RPUSH', meta, ''}, {'EXPIRE', meta, '1'}, {'GET', meta})
requireSlotNotMigrating()
local anew = not journalHasToken(token, at)
local length = redis.call('RPUSH', journal, newToken)
redis.call('EXPIRE', journal, JOURNAL_SECONDS)
if anew then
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
return {anew and 1 or 0, length - 1, unread, found, cursor}
