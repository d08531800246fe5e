#!lua flags=no-writes
-- A shard at one instant, less the sealed hashes that the caller already holds with their present stamps.
-- If the others have more fields than the budget, it only names them. Returns a word if the shard is not whole.
--#include shard/common.lua

local wantedLayout, budget = nextArg(), tonumber(nextArg())
if layout ~= wantedLayout then
  return layout == '' and 'missing' or 'of another layout'
elseif not allKeysExist() then
  return 'damaged'
elseif hasFormat2Sketches then
  return 'of an earlier format, which a running worker migrates'
end

requirePermissions({'HGETALL', meta}, {'HLEN', meta}, {'ZRANGE', meta, '0', '0'}, {'LRANGE', meta, '0', '0'},
  {'HSET', meta, '', ''})

local held = {}
while argsRead < #ARGV do
  local name = nextArg()
  held[name] = nextArg() == stampOf(name)
end

local lacking, fields = {}, 0
for _, name in ipairs(names) do
  if (isPacked(name) or string.find(name, '^visitors:')) and not held[name] then
    lacking[#lacking + 1], fields = name, fields + redis.call('HLEN', prefix .. name)
  end
end
lacking = fields > budget and lacking or {}

if #lacking > 0 then
  return {lacking}
end

local keys = {{'meta', redis.call('HGETALL', meta)}}
for _, name in ipairs(names) do
  local kind, key = typeOf(name), prefix .. name
  keys[#keys + 1] = {name, not held[name] and (kind == 'hash' and redis.call('HGETALL', key)
    or redis.call(kind == 'zset' and 'ZRANGE' or 'LRANGE', key, 0, -1)) or nil}
end
return {{}, keys}
