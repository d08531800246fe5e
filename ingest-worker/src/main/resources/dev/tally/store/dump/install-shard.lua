#!lua flags=allow-oom
-- Puts staged keys in a shard's place, if each has its full size. ARGV has each one's staged name, name and size,
-- with meta last. An index is staged under its own name, reserved until dueSecond. Returns the outcome.
--#include shard/common.lua
--#include shard/sketch-index.lua

local overwrite, dueSecond = nextArg() == 'overwrite', nextArg()
if not overwrite and layout ~= '' then
  return 'exists'
end
requirePermissions({'UNLINK', meta}, {'RENAME', meta, meta}, {'PERSIST', meta}, {'HLEN', meta}, {'ZCARD', meta})
requireSlotNotMigrating()

local moves, due = {}, readDiscards()
while argsRead < #ARGV do
  local staged, name, size = prefix .. nextArg(), nextArg(), tonumber(nextArg())
  if redis.call(SIZE_COMMANDS[typeOf(name)], staged) ~= size or (isIndex(name) and due[name] ~= dueSecond) then
    return 'incomplete'
  end
  if isIndex(name) then
    due[name] = nil
  else
    moves[#moves + 1] = {staged, prefix .. name}
  end
end
for _, index in ipairs(indexes()) do
  discard(index, due)
end

-- The shard that is replaced may have lost the names of its sketches.
local mayHaveOrphans = orphanScanCursor ~= '' or not allKeysExist()
  or (layout == '' and redis.call('EXISTS', prefix .. 'fresh') == 1)

-- Meta goes first and comes last, so that whatever fails in between leaves a lost shard.
redis.call('UNLINK', meta, prefix .. 'uvchanges')
for _, name in ipairs(names) do
  deleteKey(name)
end
for _, move in ipairs(moves) do
  redis.call('UNLINK', move[2])
  redis.call('PERSIST', move[1])
  redis.call('RENAME', move[1], move[2])
end
if mayHaveOrphans and redis.call('HGET', meta, 'uvSwitches') then
  redis.call('HSET', meta, 'uvStrays', '0')
end
if next(due) then
  saveDiscards(due)
  return 'replaced sketches'
end
return 'installed'
