#!lua flags=allow-oom
-- Puts staged keys in a shard's place, if each has its full size. ARGV has each one's staged name, name and size,
-- with meta last. Returns the outcome.
--#include shard/common.lua

local overwrite = nextArg() == 'overwrite'
if not overwrite and layout ~= '' then
  return 'exists'
end
requirePermissions({'UNLINK', meta}, {'RENAME', meta, meta}, {'PERSIST', meta}, {'HLEN', meta}, {'ZCARD', meta})
requireSlotNotMigrating()

local moves = {}
while argsRead < #ARGV do
  local staged, name, size = prefix .. nextArg(), nextArg(), tonumber(nextArg())
  if redis.call(SIZE_COMMANDS[typeOf(name)], staged) ~= size then
    return 'incomplete'
  end
  moves[#moves + 1] = {staged, prefix .. name}
end

-- Meta goes first and comes last, so that whatever fails in between leaves a lost shard.
redis.call('UNLINK', meta)
for _, name in ipairs(names) do
  deleteKey(name)
end
for _, move in ipairs(moves) do
  redis.call('UNLINK', move[2])
  redis.call('PERSIST', move[1])
  redis.call('RENAME', move[1], move[2])
end
return 'installed'
