-- No flush expects this sequence number, so every worker must claim its partitions again.
local function fenceLeases()
  for line in string.gmatch(redis.call('HGET', meta, 'leases') or '', '[^\n]+') do
    redis.call('HSET', meta, 'sequence:' .. string.match(line, '^%S+'), 'fenced')
  end
end
