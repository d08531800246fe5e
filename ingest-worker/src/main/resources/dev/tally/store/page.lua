#!lua flags=no-writes
-- The next cursor and some of a live or sealed hash's fields, with their values if asked.
local name, cursor, withValues = ARGV[1], ARGV[2], ARGV[3] == 'values'
local fields, values = {}, {}
if not listed[name] then
  return {'0', fields, values}
end
local page = redis.call('HSCAN', prefix .. name, cursor, 'COUNT', 2000)
local found, size = page[2], 0
for i = 1, #found, 2 do
  if found[i] ~= NAMES then
    size = size + 1
    fields[size], values[size] = found[i], withValues and found[i + 1] or nil
  end
end
return {page[1], fields, values}
