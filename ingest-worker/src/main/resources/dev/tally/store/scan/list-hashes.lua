#!lua flags=no-writes
-- Which server this is, the live hashes between two dates, and the sealed hashes of their months with their stamps.
-- For a read by the minute, the packed hours of those dates take the place of the months. Breakdowns and pages
-- come with the hashes that they belong to.
--#include shard/common.lua

local fromDay, toDay, byMinute = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3] == 'true'
local live, stamps = {}, {}
for _, name in ipairs(names) do
  local base = string.gsub(string.gsub(name, '^by%-', ''), '%-pages', '')
  local date, month = tonumber(string.match(base, '^live:(%d+)')), tonumber(string.match(base, '^sealed:(%d+)'))
  local hourDate = byMinute and tonumber(string.match(base, '^minutes:(%d+)'))
  if date and date >= fromDay and date <= toDay then
    live[#live + 1] = name
  elseif hourDate and hourDate >= fromDay and hourDate <= toDay
    or not byMinute and month and month * 100 + 31 >= fromDay and month * 100 <= toDay then
    stamps[#stamps + 1], stamps[#stamps + 2] = name, stampOf(name)
  end
end
-- Where INFO is blocked, an address in the Lua heap tells servers apart, as the system randomises it for each process.
return {#live + #stamps > 0 and serverId() .. tostring(redis) or '', live, stamps}
