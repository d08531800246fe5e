-- What the scripts that add to live counters share.

-- As in LiveValue.java.
local MAX_DIGITS = 25

-- Lua's numbers are doubles, so a long number is held as its last 12 digits and the rest. Nothing if it is no count.
local function splitNumber(text)
  local sign, digits = string.match(text, '^(%-?)(%d+)$')
  if digits and #digits <= MAX_DIGITS then
    local unit = sign == '' and 1 or -1
    return unit * (tonumber(string.sub(digits, 1, -13)) or 0), unit * tonumber(string.sub(digits, -12))
  end
end

local function wideSum(held, count)
  local high, low = splitNumber(held)
  local moreHigh, moreLow = splitNumber(count)
  if not high or not moreHigh then
    return nil
  end
  local carry = math.floor((low + moreLow) / 1e12)
  high, low = high + moreHigh + carry, low + moreLow - carry * 1e12
  if high < 0 and low > 0 then
    high, low = high + 1, low - 1e12
  end
  local sum = high == 0 and string.format('%d', low) or string.format('%d%012d', high, math.abs(low))
  return splitNumber(sum) and sum
end

-- HINCRBY, but not limited to 64 bits. False if the field holds no count.
local function addCount(key, field, count)
  if type(redis.pcall('HINCRBY', key, field, count)) ~= 'table' then
    return true
  end
  local sum = wideSum(hmgetInChunks(key, {field})[1] or '0', count)
  return sum and redis.call('HSET', key, field, sum)
end
