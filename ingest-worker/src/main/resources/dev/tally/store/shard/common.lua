-- Put in front of every script. KEYS[1] is the shard's meta hash; its other keys are named after it.
local meta = KEYS[1]
local prefix = string.sub(meta, 1, -5)

-- No UTF-8 text holds byte 255, so nothing a user sends can collide with these.
local APART = '\255'
local NAMES = '\255names'

local TYPES = {meta = 'hash', live = 'hash', sealed = 'hash', fresh = 'hash', rare = 'zset', parked = 'list',
  uv = 'zset'}
local SIZE = {hash = 'HLEN', zset = 'ZCARD', list = 'LLEN'}
-- unpack gives up near 8,000 values. Even, so that pairs stay together.
local CHUNK = 4000

local function foreign(key)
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

local function getAll(key, fields)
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
local function holds(key, fields, expected)
  local values = getAll(key, fields)
  for i = 1, #fields do
    if (values[i] or '') ~= expected[i] then
      return false
    end
  end
  return true
end

-- A failed script keeps its earlier writes, so rights and types are checked before the first.
-- Redis's own refusal would not name the command.
local function requireRights(...)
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

local head = redis.pcall('HMGET', meta, 'layout', 'keys', 'floor', 'uvDiscards', 'uvStrays')
if head.err then
  requireRights({'HMGET', meta, ''})
  return string.find(head.err, 'WRONGTYPE') and foreign(meta) or head
end
local layout, floor, discards, strays = head[1] or '', tonumber(head[3]) or 0, head[4] or '', head[5] or ''
-- Format 2 only shuts out earlier releases. Shards reach it one by one, so layouts are compared as of format 1.
if string.sub(layout, 1, 2) == '2 ' then
  layout = '1' .. string.sub(layout, 2)
end
-- The shard's own keys, without the prefix. A key that is not listed is never read.
local names = split(head[2], '%S+')
local listed = asSet(names)
local listChanged = false

local function monthOf(name)
  return tonumber(string.match(name, ':(%d%d%d%d%d%d)'))
end

local function typeOf(name)
  return TYPES[string.match(name, '^%a+')]
end

-- Changes whenever the sealed hash does, so that a backup can read it in pages. One that was given up as lost has none.
local function stampOf(name)
  return listed[name] and redis.call('HGET', meta, 'stamp:' .. name) or ''
end

local function exists(name)
  local found = redis.call('TYPE', prefix .. name).ok
  if found ~= 'none' and found ~= typeOf(name) then
    foreign(prefix .. name)
  end
  return found ~= 'none'
end

-- It also fails, before anything is written, if a slot migration has moved some of the keys away.
local function isIntact()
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

-- A slot that is moving refuses any key that is not here, even in mid-script. This one never is.
local function requireSettledSlot()
  redis.call('EXISTS', prefix .. 'none')
end

-- Differs after a restart, a failover or a move. Empty where a managed service keeps INFO from scripts.
local function serverId()
  local info = redis.pcall('INFO', 'server')
  return type(info) == 'string' and string.match(info, 'run_id:(%w+)') or ''
end

-- Every live and sealed hash names its series. Returns those names, then the values of the fields.
local function namesAnd(name, fields)
  local values = redis.pcall('HMGET', prefix .. name, NAMES, unpack(fields))
  if values.err and not string.find(values.err, 'WRONGTYPE') then
    error(values)
  end
  return values[1] and values or foreign(prefix .. name)
end

-- Returns the series names of a live or sealed hash that exists.
local function requireWritable(name)
  if exists(name) and (string.find(name, '^live') or string.find(name, '^sealed')) then
    return namesAnd(name, {})[1]
  end
end

-- Call before writing to a key. What a lost shard left there must not be added to.
local function own(name)
  if not listed[name] then
    redis.call('UNLINK', prefix .. name)
    names[#names + 1], listed[name], listChanged = name, true, true
  end
  return prefix .. name
end

local function disown(name)
  if listed[name] then
    redis.call('UNLINK', prefix .. name)
    listed[name], listChanged = nil, true
  end
end

local function saveList()
  if listChanged then
    local kept = {}
    for i = 1, #names do
      kept[#kept + 1] = listed[names[i]] and names[i] or nil
    end
    redis.call('HSET', meta, 'keys', table.concat(kept, ' '))
  end
end

local function rareOf(liveName)
  return 'rare' .. string.sub(liveName, 5)
end

-- Ordered so that one entity's, or one entity and event's, are a range.
local function rareMember(field)
  local kind, event, entity = string.match(field, '^([^\t]*)\t([^\n]*)\n(.*)$')
  return entity .. APART .. event .. APART .. kind
end

-- Hands out ARGV from the front.
local taken = 0
local function take()
  taken = taken + 1
  return ARGV[taken]
end

local function takeList(count)
  local list = {}
  for i = 1, count do
    list[i] = ARGV[taken + i]
  end
  taken = taken + count
  return list
end
