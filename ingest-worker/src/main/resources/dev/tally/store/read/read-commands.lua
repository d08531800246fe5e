#!lua flags=no-writes
-- Runs the given commands, then reads the rare series of as many entities as it can without holding Redis for long.
-- Returns the replies, with nil where a key has another type; how many entities it read; and their pages of rare series.
--#include shard/common.lua
--#include read/rare-series.lua

local MAX_RARE_SERIES = 4000

local function nextList()
  return nextArgs(tonumber(nextArg() or 0))
end

local replies = {}
for i = 1, tonumber(nextArg()) do
  local command = nextArg()
  local reply = redis.pcall(command, unpack(nextList()))
  if type(reply) == 'table' and reply.err then
    reply = not string.find(reply.err, 'WRONGTYPE') and error(reply)
  end
  replies[i] = reply
end

local entityCount, paged = tonumber(nextArg()), nextArg() == 'true'
local hashes, events, entities = nextList(), nextList(), nextList()

-- In the index, after an event's name come its splits, or else its kind.
local ranges = #events == 0 and {{'', SEPARATOR}} or {}
for _, event in ipairs(events) do
  ranges[#ranges + 1] = {event .. '\t', event .. '\n'}
  ranges[#ranges + 1] = {event .. SEPARATOR, event .. SEPARATOR .. SEPARATOR}
end

local pages, seriesRead = {}, 0
for index, entity in ipairs(entities) do
  if seriesRead >= MAX_RARE_SERIES then
    return {replies, index - 1, pages}
  end
  for _, name in ipairs(hashes) do
    for _, range in ipairs(listed[rareKeyOf(name)] and ranges or {}) do
      local from, to = '[' .. entity .. SEPARATOR .. range[1], '(' .. entity .. SEPARATOR .. range[2]
      repeat
        local lines, size
        lines, from, size = rarePage(name, entity, from, to)
        if size > 0 then
          local cursor = paged and from or ''
          pages[#pages + 1] = {name, entity, lines, cursor ~= '' and versionOf(name) or '', cursor}
          seriesRead = seriesRead + size
        end
      until from == '' or paged
    end
  end
end
return {replies, entityCount, pages}
