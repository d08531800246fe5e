-- Included by every script. KEYS[1] is the shard's meta hash; its other keys are named after it.
local meta = KEYS[1]
local prefix = string.sub(meta, 1, -5)

-- No UTF-8 text holds byte 255, so nothing a user sends can collide with these.
local SEPARATOR = '\255'
local SERIES_NAMES_FIELD = '\255names'
local BOUNDS_FIELD = '\255bounds'

local TYPES = {meta = 'hash', live = 'hash', sealed = 'hash', fresh = 'hash', rare = 'zset', parked = 'list', erasures = 'hash',
  uv = 'zset', visits = 'zset', visitors = 'hash', minutes = 'hash', leaders = 'hash', by = 'hash'}
local SIZE_COMMANDS = {hash = 'HLEN', zset = 'ZCARD', list = 'LLEN'}
-- unpack gives up near 8,000 values. Even, so that pairs stay together.
local CHUNK = 4000

local function failForeignKey(key)
  error(redis.error_reply('FOREIGN the key ' .. key .. ' holds a value that is not Tally\'s; remove it'))
end

local function split(text, pattern)
  local parts = {}
  for part in string.gmatch(text or '', pattern) do
    parts[#parts + 1] = part
  end
  return parts
end

local function asSet(list)
  local set = {}
  for i = 1, #list do
    set[list[i]] = true
  end
  return set
end

local function callInChunks(command, key, list)
  for i = 1, #list, CHUNK do
    redis.call(command, key, unpack(list, i, math.min(i + CHUNK - 1, #list)))
  end
end

local function hmgetInChunks(key, fields)
  if #fields <= CHUNK then
    return #fields == 0 and {} or redis.call('HMGET', key, unpack(fields))
  end
  local values = {}
  for i = 1, #fields, CHUNK do
    local some = redis.call('HMGET', key, unpack(fields, i, math.min(i + CHUNK - 1, #fields)))
    for j = 1, #some do
      values[i + j - 1] = some[j]
    end
  end
  return values
end

-- An expected '' means that the field is absent.
local function fieldsEqual(key, fields, expected)
  local values = hmgetInChunks(key, fields)
  for i = 1, #fields do
    if (values[i] or '') ~= expected[i] then
      return false
    end
  end
  return true
end

-- A failed script keeps its earlier writes, so permissions and types are checked before the first.
-- Redis's own refusal would not name the command.
local function requirePermissions(...)
  local denied
  for _, command in ipairs({...}) do
    if not redis.acl_check_cmd(unpack(command)) then
      denied = (denied and denied .. ', ' or '') .. command[1]
    end
  end
  if denied then
    error(redis.error_reply('NOPERM this user may not run ' .. denied))
  end
end

local head = redis.pcall('HMGET', meta, 'layout', 'keys', 'floor')
if head.err then
  requirePermissions({'HMGET', meta, ''})
  return string.find(head.err, 'WRONGTYPE') and failForeignKey(meta) or head
end
local layout, floor = head[1] or '', tonumber(head[3]) or 0
-- Shards are migrated one by one, so layouts are compared as of the newest format.
layout = string.gsub(layout, '^[12] ', '3 ')
-- The shard's own keys, without the prefix. A key that is not listed is never read.
local names = split(head[2], '%S+')
local listed = asSet(names)
local keyListChanged = false
local hasFormat2Sketches = string.find(head[2] or '', 'uv:', 1, true)

local function visitorFloor()
  return tonumber(redis.call('HGET', meta, 'uvFloor')) or 0
end

local function monthOf(name)
  return tonumber(string.match(name, ':(%d%d%d%d%d%d)'))
end

local function breakdownFloor()
  return math.max(floor, tonumber(redis.call('HGET', meta, 'byFloor')) or 0)
end

-- Whether retention leaves the month of this hash of counts.
local function isKept(name)
  return monthOf(name) >= (string.find(name, '^by%-') and breakdownFloor() or floor)
end

local function typeOf(name)
  return TYPES[string.match(name, '^%a+')]
end

-- A sealed month or an hour of minutes, or the pages of one.
local function isPacked(name)
  return string.find(name, 'sealed') or string.find(name, '^minutes')
end

-- Changes whenever the packed hash does, so that a backup can read it in pages. One that was given up as lost has none.
local function stampOf(name)
  return listed[name] and redis.call('HGET', meta, 'stamp:' .. name) or ''
end

local function exists(name)
  local found = redis.call('TYPE', prefix .. name).ok
  if found ~= 'none' and found ~= typeOf(name) then
    failForeignKey(prefix .. name)
  end
  return found ~= 'none'
end

-- It also fails, before anything is written, if a slot migration has moved some of the keys away.
local function allKeysExist()
  local keys = {}
  for i = 1, #names do
    keys[i] = prefix .. names[i]
  end
  for i = 1, #keys, CHUNK do
    local last = math.min(i + CHUNK - 1, #keys)
    if redis.call('EXISTS', unpack(keys, i, last)) ~= last - i + 1 then
      return false
    end
  end
  return true
end

-- A migrating slot refuses any absent key, even in mid-script. Asking for one that never exists fails before any write.
local function requireSlotNotMigrating()
  redis.call('EXISTS', prefix .. 'none')
end

-- Differs after a restart, a failover or a move. Empty where a managed service keeps INFO from scripts.
local function serverId()
  local info = redis.pcall('INFO', 'server')
  return type(info) == 'string' and string.match(info, 'run_id:(%w+)') or ''
end

-- Every live and sealed hash names its series. Returns those names, then the values of the fields.
local function seriesNamesAndValues(name, fields)
  local values = redis.pcall('HMGET', prefix .. name, SERIES_NAMES_FIELD, unpack(fields))
  if values.err and not string.find(values.err, 'WRONGTYPE') then
    error(values)
  end
  return values[1] and values or failForeignKey(prefix .. name)
end

-- Returns the series names of a live or sealed hash that exists.
local function requireWritable(name)
  if exists(name) and (string.find(name, 'live:') or isPacked(name)) then
    return seriesNamesAndValues(name, {})[1]
  end
end

-- Call before writing to a key: adds it to the shard's key list, and unlinks whatever a lost shard left under its name.
local function registerKey(name)
  if not listed[name] then
    redis.call('UNLINK', prefix .. name)
    names[#names + 1], listed[name], keyListChanged = name, true, true
  end
  return prefix .. name
end

-- Nothing unless it is a live or sealed hash.
local function leadersOf(name)
  local date = string.match(name, '^live(:.*)') or string.match(name, '^sealed(:.*)')
  return date and 'leaders' .. date
end

local function deleteKey(name)
  if listed[name] then
    redis.call('UNLINK', prefix .. name)
    listed[name], keyListChanged = nil, true
    deleteKey(leadersOf(name) or '')
  end
end

-- For a script that changes a live or sealed hash without regard to its leaders. Workers make them anew.
local function dropLeaders(name)
  local leaders = leadersOf(name)
  if listed[leaders or ''] then
    if listed[name] then
      redis.pcall('HDEL', prefix .. name, BOUNDS_FIELD)
    end
    deleteKey(leaders)
  end
end

-- For a live hash, which goes once it holds nothing but its series names and bounds.
local function deleteIfEmpty(name)
  if redis.call('HLEN', prefix .. name) <= (redis.call('HGET', prefix .. name, BOUNDS_FIELD) and 2 or 1) then
    deleteKey(name)
  end
end

local function saveKeyList()
  if keyListChanged then
    local kept = {}
    for i = 1, #names do
      kept[#kept + 1] = listed[names[i]] and names[i] or nil
    end
    redis.call('HSET', meta, 'keys', table.concat(kept, ' '))
  end
end

-- Reads ARGV in order.
local argsRead = 0
local function nextArg()
  argsRead = argsRead + 1
  return ARGV[argsRead]
end

local function nextArgs(count)
  local list = {}
  for i = 1, count do
    list[i] = ARGV[argsRead + i]
  end
  argsRead = argsRead + count
  return list
end
