#!lua flags=no-writes
-- Runs the given commands, then reads as many groups of lists as it can without holding Redis for long.
-- Returns the replies, with nil where a key has another type; how many groups it read; and the lists with their counts.
--#include shard/common.lua
--#include migrate/rare-sets.lua

local MAX_LISTED = 4000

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

local wholeLists = nextArg() == 'true'
-- Unless one is empty, a part of a list matters only if it holds one of these texts.
local ownTexts, breakdownTexts = nextList(), nextList()
local groups, found, work = 0, {}, 0

local function matters(name, text)
  local texts = string.find(name, '^by%-') and breakdownTexts or ownTexts
  for _, wanted in ipairs(texts) do
    if string.find(text .. '\254', wanted, 1, true) then
      return true
    end
  end
  return #texts == 0
end

local function readListPart(index, name, field)
  local text = listed[name] and redis.pcall('HGET', prefix .. name, field)
  work = work + 1
  text = (type(text) == 'string' and text or '') .. unmigratedFields(name, field)
  if text == '' then
    return
  end
  local digits = string.match(text, '^%d*')
  local chunks, fields = tonumber(digits) or 0, matters(name, text) and string.sub(text, #digits + 1) or ''
  local counts = hmgetInChunks(prefix .. name, split(fields, '[^\254]+'))
  for i = 1, #counts do
    counts[i] = counts[i] or ''
  end
  found[#found + 1], work = {groups, index, wholeLists and 0 or chunks, fields, table.concat(counts, '\n')}, work + #counts
  for chunk = 0, wholeLists and chunks - 1 or -1 do
    readListPart(index, name, field .. '\254' .. chunk)
  end
end

while argsRead < #ARGV and work < MAX_LISTED do
  local group = nextList()
  for i = 1, #group, 2 do
    readListPart((i - 1) / 2, group[i], group[i + 1])
  end
  groups = groups + 1
end
return {replies, groups, found}
