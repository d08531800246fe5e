-- For the scripts that compare or move positions. While a lease has a partition, the lease holds its offset.

-- In the order of meta's list, and by partition. A lease's times are its partitions' own, beside the one for all.
local leases, leaseOf = {}, {}
for line in string.gmatch(redis.call('HGET', meta, 'leases') or '', '[^\n]+') do
  local lease = {line = line, id = string.match(line, '^%S+'), partitions = {}, times = {}, offsets = {}}
  local nextOffset = string.gmatch(redis.call('HGET', meta, 'offsets:' .. lease.id) or '', '(%d+):(%-?%d+):?(%d*)')
  for partition, time in string.gmatch(line, '(%S+)=(%d+)') do
    local offset, epoch, ownTime = nextOffset()
    time = (tonumber(ownTime or '') or 0) > tonumber(time) and ownTime or time
    lease.partitions[#lease.partitions + 1], lease.times[partition] = partition, time
    lease.offsets[partition], leaseOf[partition] = offset and offset .. ' ' .. epoch, lease
  end
  leases[#leases + 1] = lease
end

-- A field of meta, as it will be once every lease has ended.
local function currentValue(field, stored)
  local partition = stored and string.match(field, '^position:(.*)')
  local leased = leaseOf[partition or ''] and leaseOf[partition].offsets[partition]
  return leased and leased .. string.match(stored, ' %S+$') or stored
end

-- An expected '' means that the field is absent.
local function metaEquals(fields, expected)
  local values = hmgetInChunks(meta, fields)
  for i = 1, #fields do
    if (currentValue(fields[i], values[i]) or '') ~= expected[i] then
      return false
    end
  end
  return true
end
