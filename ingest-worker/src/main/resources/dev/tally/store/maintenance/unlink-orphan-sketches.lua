#!lua flags=allow-oom
-- After a shard has lost meta or an index, only a SCAN of its server finds the sketches that those named. This takes
-- one step of it, and unlinks what no index of the shard has. Returns 0 if there was nothing to do.
--#include shard/common.lua
--#include shard/sketch-index.lua

local SCAN_COUNT = 2000

if orphanScanCursor == '' or not allKeysExist() then
  return 0
end
requireSlotNotMigrating()

-- A cursor means nothing to another server.
local cursor, cursorServer = string.match(orphanScanCursor, '^(%d+) ?(%w*)')
local server = serverId()
local pattern = string.gsub(prefix, '[%*%?%[%]\\]', '\\%0') .. 'uv:*'
local page = redis.pcall('SCAN', cursorServer == server and cursor or '0', 'MATCH', pattern, 'COUNT', SCAN_COUNT)
-- Counting needs no SCAN, so a server that refuses it must not stop a worker.
if page.err then
  return 0
end
requirePermissions({'UNLINK', meta}, {'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'ZMSCORE', meta, ''})

local due = readDiscards()
for _, key in ipairs(page[2]) do
  local index, rest = string.match(key, '^(uv:%d+:%d+)(.*)$', #prefix + 1)
  local isIndexed = not index or (listed[index] or due[index])
    and (rest == '' or redis.call('ZMSCORE', prefix .. index, string.sub(rest, 2))[1])
  if not isIndexed then
    redis.call('UNLINK', key)
  end
end
if page[1] == '0' then
  redis.call('HDEL', meta, 'uvStrays')
else
  redis.call('HSET', meta, 'uvStrays', page[1] .. ' ' .. server)
end
return 1
