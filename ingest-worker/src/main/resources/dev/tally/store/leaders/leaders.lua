-- What the scripts that read and write leaders share.

-- For a sealed hash it holds the stamp that the lists are good for. For a live one it says that the list is complete.
local HEADER_FIELD = '\255header'

-- A cursor of HSCAN means nothing on another server. Where INFO is blocked, an address in the Lua heap tells them apart.
local function cursorScope()
  return serverId() .. tostring(redis)
end

local function headerOf(name)
  local header = listed[leadersOf(name)] and redis.pcall('HGET', prefix .. leadersOf(name), HEADER_FIELD)
  return type(header) == 'string' and header or nil
end

local function boundsOf(liveName)
  return listed[liveName] and redis.call('HGET', prefix .. liveName, BOUNDS_FIELD) or ''
end

local function isWritable(wantedLayout, name, server)
  if layout ~= wantedLayout or not listed[name] or not allKeysExist() or (server ~= '' and server ~= cursorScope()) then
    return false
  end
  requirePermissions({'HSET', meta, '', ''}, {'HDEL', meta, ''}, {'UNLINK', meta}, {'HLEN', meta}, {'TYPE', meta})
  requireSlotNotMigrating()
  requireWritable(leadersOf(name))
  return true
end
