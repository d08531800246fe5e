-- Included by the scripts that copy sketches. While the journal exists, flushes add the names of those they change.
local journal = prefix .. 'uvchanges'

-- Whether the copier's last token is where it left it.
local function journalHasToken(token, at)
  return token ~= '' and redis.call('LRANGE', journal, at, at)[1] == token
end

-- Adds to found the names and sketches that the journal has from a position on, within the budget.
-- Returns the first position that it has not read.
local function readChanges(from, found)
  local seen = {}
  for _, name in ipairs(redis.call('LRANGE', journal, from, from + math.ceil(readBudget))) do
    if readBudget <= 0 then
      break
    end
    from = from + 1
    if not seen[name] and listed[string.match(name, '^uv:%d+:%d+') or ''] then
      seen[name], found[#found + 1], found[#found + 2] = true, name, readSketch(prefix .. name)
    end
  end
  return from
end
