#!lua flags=allow-oom
-- Puts staged keys in a shard's place, if each has its full size. ARGV has each one's staged name, name and size,
-- with meta last. Returns a word.
if take() ~= 'overwrite' and layout ~= '' then
  return 'exists'
end
requireRights({'UNLINK', meta}, {'RENAME', meta, meta}, {'PERSIST', meta}, {'HLEN', meta}, {'ZCARD', meta})
requireSettledSlot()

local moves = {}
while taken < #ARGV do
  local staged, name, size = prefix .. take(), take(), tonumber(take())
  if redis.call(SIZE[typeOf(name)], staged) ~= size then
    return 'incomplete'
  end
  moves[#moves + 1] = {staged, prefix .. name}
end

-- Meta goes first and comes last, so that whatever fails in between leaves a lost shard.
redis.call('UNLINK', meta)
for _, name in ipairs(names) do
  disown(name)
end
for _, move in ipairs(moves) do
  redis.call('UNLINK', move[2])
  redis.call('PERSIST', move[1])
  redis.call('RENAME', move[1], move[2])
end
return 'installed'
