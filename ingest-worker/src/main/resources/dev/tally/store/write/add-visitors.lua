-- The part of a step that adds visitors. From ARGV[from] on, each sketch has its month, its member and its elements
-- of 8 bytes. This makes every check, and returns a function that makes the writes; call saveList after that.
-- If a sketch is lost, it marks the shard as damaged and returns nothing.
local function prepareVisits(from)
  requirePermissions({'PFADD', meta}, {'ZMSCORE', meta, ''}, {'ZADD', meta, '0', ''}, {'HGET', meta, ''})
  requireSlotNotMigrating()

  local months, firstKept = {}, visitorFloor()
  for i = from, #ARGV, 3 do
    local month = months[ARGV[i]]
    if not month then
      month = {members = {}, elements = {}, keys = {}, new = {}, leftOver = {}}
      months[ARGV[i]] = month
    end
    month.members[#month.members + 1], month.elements[#month.elements + 1] = ARGV[i + 1], ARGV[i + 2]
  end
  for _, index in ipairs(indexes()) do
    local month = months[tostring(monthOf(index))]
    if month then
      exists(index)
      month.index = index
    end
  end

  local function countExisting(keys)
    return #keys == 0 and 0 or redis.call('EXISTS', unpack(keys))
  end

  -- Without elements, PFADD only checks what an existing key holds.
  local function requireSketches(keys)
    for _, key in ipairs(keys) do
      local reply = redis.pcall('PFADD', key)
      if type(reply) == 'table' then
        return string.find(reply.err, 'WRONGTYPE') and failForeignKey(key) or error(reply)
      end
    end
  end

  local function check(month, first, last)
    local known = listed[month.index] and redis.call('ZMSCORE', prefix .. month.index, unpack(month.members, first, last))
    local old, new = {}, {}
    for i = first, last do
      local key = sketchKey(month.index, month.members[i])
      month.keys[i] = key
      if known and known[i - first + 1] then
        old[#old + 1] = key
      else
        new[#new + 1], month.new[#month.new + 1], month.new[#month.new + 2] = key, '0', month.members[i]
      end
    end
    if countExisting(old) < #old then
      return false
    end
    requireSketches(old)
    for _, key in ipairs(countExisting(new) > 0 and new or {}) do
      requireSketches(countExisting({key}) > 0 and {key} or {})
      month.leftOver[#month.leftOver + 1] = key
    end
    return true
  end

  local due
  for number, month in pairs(months) do
    if tonumber(number) < firstKept then
      months[number] = nil
    else
      if not month.index then
        due = due or readDiscards()
        month.index = unusedIndexName(number, due)
      end
      for first = 1, #month.members, CHUNK do
        if not check(month, first, math.min(first + CHUNK - 1, #month.members)) then
          markSketchLost(month.index)
          saveKeyList()
          return nil
        end
      end
    end
  end
  -- While a backup runs, it wants to know which sketches change.
  local journal = redis.call('TYPE', prefix .. 'uvchanges').ok == 'list' and {}

  local function add(key, elements)
    if #elements == 8 then
      return redis.pcall('PFADD', key, elements)
    end
    local changed = 0
    for first = 1, #elements, 8 * CHUNK do
      local some = {}
      for at = first, math.min(first + 8 * CHUNK - 1, #elements), 8 do
        some[#some + 1] = string.sub(elements, at, at + 7)
      end
      local reply = redis.pcall('PFADD', key, unpack(some))
      changed = reply == 0 and changed or reply
    end
    return changed
  end

  return function()
    if due then
      saveDiscards(due)
    end
    for _, month in pairs(months) do
      callInChunks('ZADD', registerKey(month.index), month.new)
      for _, key in ipairs(month.leftOver) do
        redis.call('UNLINK', key)
      end
      for i, key in ipairs(month.keys) do
        local changed = add(key, month.elements[i])
        if type(changed) == 'table' then
          -- Its header passed the check, but its registers are corrupt.
          redis.call('UNLINK', key)
          markSketchLost(month.index)
        elseif journal and changed == 1 then
          journal[#journal + 1] = string.sub(key, #prefix + 1)
        end
      end
    end
    callInChunks('RPUSH', prefix .. 'uvchanges', journal or {})
  end
end
