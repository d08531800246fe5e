-- The part of a step that replaces packed months by ones that already include its old counts.

-- Takes that many months from ARGV. Returns a function that writes them, or nothing if one has changed since it was read.
local function prepareBackfill(count)
  local months = {}
  for _ = 1, count do
    local name, stamp, seriesNames, writes, emptied = nextArg(), nextArg(), nextArg(), tonumber(nextArg()), tonumber(nextArg())
    local month = {name = name, names = seriesNames, writes = nextArgs(writes), emptied = nextArgs(emptied)}
    if monthOf(name) >= floor then
      requireWritable(name)
      if stampOf(name) ~= stamp then
        return
      end
      months[#months + 1] = month
    end
  end
  return function()
    for _, month in ipairs(months) do
      writeSealed(month.name, month.names, month.writes, month.emptied)
    end
  end
end
