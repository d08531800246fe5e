-- Formats 1 and 2 kept the sorted set rare:<period> where format 3 keeps lists in the live hash.

local function rareSetOf(liveName)
  return 'rare' .. string.sub(liveName, 5)
end

local function fieldsOfRare(members)
  local fields = {}
  for i, member in ipairs(members) do
    local entity, event, kind = string.match(member, '^([^\255]*)\255([^\255]*)\255(.*)$')
    fields[i] = kind .. '\t' .. event .. '\n' .. entity
  end
  return fields
end

-- What the migration has yet to add to this part of a list, so that readers need not wait for a worker.
local function unmigratedFields(liveName, part)
  if not listed[rareSetOf(liveName)] or string.find(part, '\254') then
    return ''
  end
  local start = string.sub(part, 2) .. '\255'
  local members = redis.call('ZRANGEBYLEX', prefix .. rareSetOf(liveName), '[' .. start, '(' .. start .. '\255')
  return #members > 0 and '\254' .. table.concat(fieldsOfRare(members), '\254') or ''
end
