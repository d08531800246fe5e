-- Included by the scripts that know about visitors. Each sketch is a key of its own, named after the index that
-- has it as a member. Meta lists only the indexes, one for each month.

-- How many sketches one call visits.
local SKETCHES_PER_CALL = 1000

local function isIndex(name)
  return string.sub(name, 1, 3) == 'uv:'
end

-- The listed indexes, oldest first.
local function indexes()
  local found = {}
  for _, name in ipairs(names) do
    found[#found + 1] = listed[name] and isIndex(name) and name or nil
  end
  table.sort(found, function(a, b) return monthOf(a) < monthOf(b) end)
  return found
end

local function sketchKey(index, member)
  return prefix .. index .. ':' .. member
end

-- Up to so many members, from the one after the given one, or from the first if that is ''.
local function membersAfter(index, member, count)
  return redis.call('ZRANGEBYLEX', prefix .. index, '(' .. member, '+', 'LIMIT', 0, count)
end

local function visitorFloor()
  return tonumber(redis.call('HGET', meta, 'uvFloor')) or 0
end

-- Lists a name that has no key, so that the shard counts as damaged.
local function markSketchLost(index)
  local name = 'uvlost:' .. monthOf(index)
  if not listed[name] then
    registerKey(name)
  end
end

-- The indexes that the shard no longer lists, each with the second from which it may be unlinked.
local function readDiscards()
  local due = {}
  for name, second in string.gmatch(discards, '(%S+)=(%d+)') do
    due[name] = second
  end
  return due
end

local function saveDiscards(due)
  local entries = {}
  for name, second in pairs(due) do
    entries[#entries + 1] = name .. '=' .. second
  end
  discards = table.concat(entries, ' ')
  if discards == '' then
    redis.call('HDEL', meta, 'uvDiscards')
  else
    redis.call('HSET', meta, 'uvDiscards', discards)
  end
end

-- Takes an index off the list. Its sketches are too many for one call, so unlink-discarded-sketches.lua removes them.
local function discard(index, due)
  listed[index], keyListChanged = nil, true
  due[index] = redis.call('EXISTS', prefix .. index) == 1 and '0' or nil
end

-- A name for a new index of the month, that no discarded index shares. It adds to due the indexes that a
-- lost shard has left, and writes nothing.
local function unusedIndexName(month, due)
  for generation = 0, math.huge do
    local name = 'uv:' .. month .. ':' .. generation
    if not listed[name] and not due[name] then
      if not exists(name) then
        return name
      end
      due[name] = '0'
    end
  end
end

-- Bounds one call. Each lookup costs a unit, and so does each KB read.
local readBudget = 2 * SKETCHES_PER_CALL

-- False if it is missing.
local function readSketch(key)
  local sketch = redis.pcall('GET', key)
  if type(sketch) == 'table' then
    requirePermissions({'GET', key})
    return string.find(sketch.err, 'WRONGTYPE') and failForeignKey(key) or error(sketch)
  end
  readBudget = readBudget - 1 - (sketch and #sketch / 1024 or 0)
  return sketch
end

-- Visits the members between two bounds in each of the indexes, from after a cursor if that has a month.
-- Returns a new cursor, a month and a member, if the budget ran out.
local function scanIndexes(some, low, high, cursorMonth, cursorMember, visit)
  for _, index in ipairs(some) do
    local month = monthOf(index)
    if month >= (cursorMonth or 0) then
      local from, limit = month == cursorMonth and '(' .. cursorMember or low, math.max(1, math.ceil(readBudget))
      local members = redis.call('ZRANGEBYLEX', prefix .. index, from, high, 'LIMIT', 0, limit)
      readBudget = readBudget - 1
      for _, member in ipairs(members) do
        readBudget = readBudget - 1
        visit(index, month, member)
        if readBudget <= 0 then
          return tostring(month), member
        end
      end
    end
  end
end
