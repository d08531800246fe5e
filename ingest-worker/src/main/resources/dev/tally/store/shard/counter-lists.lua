-- A live hash names so many series, and a reader asks for each. Its other counters are found by their owner's list.
local MAX_SERIES_NAMES = 64

-- Works out how these counters are added to their owners' lists, and writes nothing. Returns fields and values for HSET.
-- A list's head is the number of its full chunks, then the newest fields. A full head becomes the next chunk.
local function listCounters(key, fields, isEmpty)
  local CHUNK_BYTES, HEADS_AT_ONCE = 2000, 3000
  local heads, added, writes = {}, {}, {}
  for _, field in ipairs(fields) do
    local head = string.match(field, '\n[^\255]*\255?[^\255]*')
    if not added[head] then
      heads[#heads + 1], added[head] = head, {}
    end
    table.insert(added[head], field)
  end
  for first = 1, #heads, HEADS_AT_ONCE do
    local last = math.min(first + HEADS_AT_ONCE - 1, #heads)
    local held = isEmpty and {} or redis.call('HMGET', key, unpack(heads, first, last))
    for i = first, last do
      local text = held[i - first + 1] or '0'
      local digits = string.match(text, '^%d*')
      local chunks, parts, size = tonumber(digits) or 0, {string.sub(text, #digits + 1)}, #text
      for _, field in ipairs(added[heads[i]]) do
        if size >= CHUNK_BYTES then
          writes[#writes + 1], writes[#writes + 2] = heads[i] .. '\254' .. chunks, '0' .. table.concat(parts, '\254')
          chunks, parts, size = chunks + 1, {''}, 0
        end
        parts[#parts + 1], size = field, size + #field + 1
      end
      writes[#writes + 1], writes[#writes + 2] = heads[i], chunks .. table.concat(parts, '\254')
    end
  end
  return writes
end

-- Whether the counter is of one value of a breakdown. Those are always listed.
local function isOfValue(field)
  return string.find(field, '\255', (string.find(field, '\255', 1, true) or #field) + 1, true)
end
