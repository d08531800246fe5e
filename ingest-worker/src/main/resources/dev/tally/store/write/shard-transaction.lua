#!lua
-- Compares some of a shard's positions and, only if they are as expected, changes its meta. It ends the leases on those
-- partitions, which fences their holders, and may claim a new one. Returns 0, or -1 if it changed nothing.
--#include shard/common.lua
--#include shard/leases.lua

local transaction = cjson.decode(ARGV[1])
-- A shard that a rollback has taken to an earlier format must be migrated again.
if (head[1] or '') ~= transaction.layout or hasFormat2Sketches
    or not metaEquals(transaction.fields, transaction.expected) or not allKeysExist() then
  return -1
end

-- A recount is about to replace the shard, or has done so.
if redis.call('HGET', meta, 'successor') or redis.call('EXISTS', prefix .. 'paused') == 1 then
  return -1
end

-- A rollback has taken the shard back into its copy. Its offsets may be as expected, but its counts do not match them.
if not transaction.underConstruction and redis.call('HGET', meta, 'unfinished') then
  return -1
end

requirePermissions({'HSET', meta, '', ''}, {'HSETNX', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta}, {'TYPE', meta})
requireWritable('fresh')
requireSlotNotMigrating()

local function freshTime(field)
  return listed.fresh and redis.call('HGET', prefix .. 'fresh', field)
end

local leasesChanged = false

-- Gives the lease's offsets and time back to its partitions.
local function endLease(lease)
  local fields, positions, times, leaseTime = {}, {}, {}, freshTime('lease:' .. lease.id)
  for i, partition in ipairs(lease.partitions) do
    fields[i] = 'position:' .. partition
  end
  for i, stored in ipairs(hmgetInChunks(meta, fields)) do
    local partition = lease.partitions[i]
    positions[2 * i - 1], positions[2 * i] = fields[i], currentValue(fields[i], stored)
    local isLater = leaseTime and tonumber(leaseTime) > tonumber(lease.times[partition])
    times[2 * i - 1], times[2 * i] = partition, isLater and leaseTime or lease.times[partition]
    leaseOf[partition] = nil
  end
  callInChunks('HSET', meta, positions)
  redis.call('HDEL', meta, 'sequence:' .. lease.id, 'offsets:' .. lease.id)
  -- Without its time, the hash was lost and its loss accepted.
  if leaseTime then
    callInChunks('HSET', prefix .. 'fresh', times)
    redis.call('HDEL', prefix .. 'fresh', 'lease:' .. lease.id)
  end
  lease.line, leasesChanged = nil, true
end

-- One time stands for all the lease's partitions, so that neither a flush nor a reader pays for each.
local function claimLease(id, partitions)
  local words, oldest = {id}, nil
  for i, partition in ipairs(partitions) do
    local time = freshTime(partition) or '0'
    words[i + 1], oldest = partition .. '=' .. time, oldest and tonumber(oldest) < tonumber(time) and oldest or time
  end
  redis.call('HSET', registerKey('fresh'), 'lease:' .. id, oldest)
  callInChunks('HDEL', prefix .. 'fresh', partitions)
  redis.call('HSET', meta, 'sequence:' .. id, '0')
  leases[#leases + 1], leasesChanged = {line = table.concat(words, ' ')}, true
end

for _, partitions in ipairs({transaction.moved, transaction.retired}) do
  for _, partition in ipairs(partitions) do
    if leaseOf[partition] then
      endLease(leaseOf[partition])
    end
  end
end

callInChunks('HSET', meta, transaction.updates)
if transaction.holes ~= '' then
  redis.call('HSET', meta, 'holes', (redis.call('HGET', meta, 'holes') or '') .. transaction.holes)
end
for _, partition in ipairs(transaction.awaited) do
  if not (leaseOf[partition] and freshTime('lease:' .. leaseOf[partition].id)) then
    redis.call('HSETNX', registerKey('fresh'), partition, '0')
  end
end
if listed.fresh then
  callInChunks('HDEL', prefix .. 'fresh', transaction.retired)
end
if transaction.lease ~= '' then
  claimLease(transaction.lease, transaction.moved)
end

if leasesChanged then
  local lines = {}
  for _, lease in ipairs(leases) do
    lines[#lines + 1] = lease.line
  end
  redis.call('HSET', meta, 'leases', table.concat(lines, '\n'))
end
saveKeyList()
return 0
