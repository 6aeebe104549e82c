-- Who may write which games. KEYS[1] is a hash with a JSON entry for each session id. Time is
-- Redis's own, so the workers' clocks do not matter.
--
-- ARGV: look, claim, renew or release; the session id; its scope, as a JSON list; who asks; its
-- token, or for a claim the least that the new one may be; the lease's length in ms.
-- Returns what came of it, with a number or a rival's entry.
local action, session, only, holder = ARGV[1], ARGV[2], cjson.decode(ARGV[3]), ARGV[4]
local token, length_ms = tonumber(ARGV[5]), tonumber(ARGV[6])
local time = redis.call('TIME')
local now_ms = time[1] * 1000 + math.floor(time[2] / 1000)
local FORGOTTEN_AFTER_MS = 24 * 3600 * 1000

local function overlaps(theirs)
  if #only == 0 or #theirs == 0 then return true end
  for _, a in ipairs(only) do
    for _, b in ipairs(theirs) do
      if a == b or a:match('^[^/]*') == b or b:match('^[^/]*') == a then return true end
    end
  end
  return false
end

local function save(entry)
  redis.call('HSET', KEYS[1], session, cjson.encode(entry))
end

local own, rival, newest, forgotten = nil, nil, 0, {}
local stored = redis.call('HGETALL', KEYS[1])
for at = 1, #stored, 2 do
  local entry = cjson.decode(stored[at + 1])
  if overlaps(entry.only) then
    newest = math.max(newest, entry.token)
    if stored[at] == session then
      own = entry
    elseif entry.until_ms > now_ms then
      rival = stored[at + 1]
    end
  end
  if entry.until_ms < now_ms - FORGOTTEN_AFTER_MS then forgotten[#forgotten + 1] = stored[at] end
end

local function hold()
  local standby_ms = own and action == 'renew' and own.standby_ms or 0
  save({format = 1, session = session, only = only, holder = holder, token = token,
    until_ms = now_ms + length_ms, standby_ms = standby_ms})
  return standby_ms > now_ms
end

if action == 'renew' then
  -- An entry that is missing or older was lost by Redis, and is put back.
  if newest > token then return {'lost', 0} end
  return {'held', hold() and 1 or 0}
elseif action == 'release' then
  if own and own.token == token then
    own.until_ms, own.released = now_ms, true
    save(own)
  end
  return {'released', 0}
elseif rival then
  return {'overlap', rival}
elseif own and own.until_ms > now_ms then
  if own.standby_ms < now_ms + length_ms then
    own.standby_ms = now_ms + 2 * length_ms
    save(own)
  end
  return {'taken', cjson.encode(own)}
elseif action == 'look' and not (own and own.released) then
  return {'lapsed', 0}
end
-- The time keeps tokens rising even if Redis has lost this key.
token = math.max(token, now_ms, newest + 1)
hold()
for _, name in ipairs(forgotten) do
  if name ~= session then redis.call('HDEL', KEYS[1], name) end
end
return {'held', token}
