#!lua flags=no-writes
-- Which of the commands given this user may not run on a shard's keys. Each is followed by its number of arguments.
local denied = {}
for i = 1, #ARGV, 2 do
  local command = {ARGV[i]}
  for _ = 1, tonumber(ARGV[i + 1]) do
    command[#command + 1] = KEYS[1]
  end
  if not redis.acl_check_cmd(unpack(command)) then
    denied[#denied + 1] = ARGV[i]
  end
end
return denied
