-- What the scripts that read live counts share.

-- One page of an entity's series that a live hash does not name, between two bounds in its index. Returns one text with
-- a series and its count on alternate lines; the next page's lower bound, or ''; and how many series there were.
local function rarePage(name, entity, from, to)
  local members = redis.call('ZRANGEBYLEX', prefix .. rareKeyOf(name), from, to, 'LIMIT', 0, CHUNK)
  local lines, fields = {}, {}
  for i = 1, #members do
    local event, kind = string.match(members[i], '^([^\255]*)\255(.*)$', #entity + 2)
    lines[2 * i - 1], fields[i] = kind .. '\t' .. event, kind .. '\t' .. event .. '\n' .. entity
  end
  for i, count in ipairs(hmgetInChunks(prefix .. name, fields)) do
    lines[2 * i] = count or ''
  end
  return table.concat(lines, '\n'), #members == CHUNK and '(' .. members[CHUNK] or '', #members
end

-- Changes when counts of the live hash are sealed or given up as lost.
local function versionOf(name)
  return stampOf('sealed:' .. monthOf(name)) .. ' ' .. (redis.call('HGET', meta, 'holes') or '')
end
