#!lua flags=no-writes
-- Walks on through some live or sealed hashes, from a cursor in the first, until it has a page of fields.
-- Returns how many hashes it finished, the cursor in the next, and each one's fields, with their values if asked.
local PAGE = 2000
local HASH_COST = 10

local withValues, cursor = take() == 'values', take()
local pages, finished, room = {}, 0, PAGE
while taken < #ARGV and room > 0 do
  local name, found = take(), {}
  if listed[name] then
    cursor, found = unpack(redis.call('HSCAN', prefix .. name, cursor, 'COUNT', room))
  else
    cursor = '0'
  end
  local fields, values, size = {}, {}, 0
  for i = 1, #found, 2 do
    if found[i] ~= NAMES then
      size = size + 1
      fields[size], values[size] = found[i], withValues and found[i + 1] or nil
    end
  end
  pages[#pages + 1], room = {fields, values}, room - size - HASH_COST
  if cursor ~= '0' then
    break
  end
  finished = finished + 1
end
return {finished, cursor, pages}
