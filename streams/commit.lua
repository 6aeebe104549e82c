-- Stores and publishes one batch. Nothing runs in between, but Redis does not undo a script that
-- fails half-way, so whatever could fail is checked before a game is written.
--
-- KEYS: the dead letters and their commit id; then for each game its header, facts, updates, latest.
-- ARGV: read in order through take(), as redis_store.py writes them.
-- Returns the position and stored seq of each game that was not at the expected seq, with -1
-- for a game whose keys are of the wrong type.
local at = 0
local function take()
  at = at + 1
  return ARGV[at]
end

local function usable(key, wanted)
  local found = redis.call('TYPE', key).ok
  return found == wanted or found == 'none'
end

local commit_id, format, dead_letters_kept = take(), take(), take()
local conflicts = {}

local dead_letters = tonumber(take())
if dead_letters > 0 and usable(KEYS[1], 'stream') and redis.pcall('GET', KEYS[2]) ~= commit_id then
  for _ = 1, dead_letters do
    redis.call('XADD', KEYS[1], 'MAXLEN', dead_letters_kept, '*',
      'topic', take(), 'reason', take(), 'payload', take())
  end
  redis.call('SET', KEYS[2], commit_id)
else
  at = at + 3 * dead_letters
end

for game = 0, (#KEYS - 2) / 4 - 1 do
  local header, facts, updates, latest = unpack(KEYS, 4 * game + 3, 4 * game + 6)
  local length = tonumber(take())
  local next_game, seq_before = at + length, take()
  local stored = redis.pcall('HMGET', header, 'seq', 'commit')
  if stored.err or not tonumber(stored[1] or '0')
      or not (usable(facts, 'hash') and usable(updates, 'stream') and usable(latest, 'hash')) then
    conflicts[#conflicts + 1] = {game, -1}
  elseif stored[2] == commit_id then
    -- Only the reply was lost.
  elseif tonumber(stored[1] or '0') ~= tonumber(seq_before) then
    conflicts[#conflicts + 1] = {game, tonumber(stored[1] or '0')}
  else
    redis.call('HSET', header, 'format', format, 'commit', commit_id, 'seq', take(), 'json', take())
    if take() == '1' then redis.call('DEL', facts, latest) end
    for _ = 1, tonumber(take()) do redis.call('HSET', facts, take(), take()) end
    local channel_prefix, update_count = take(), tonumber(take())
    local first_update = at
    for _ = 1, update_count do
      local signal, json = take(), take()
      redis.call('XADD', updates, '*', 'json', json)
      redis.call('PUBLISH', channel_prefix .. signal, json)
    end
    for _ = 1, tonumber(take()) do
      local signal, position = take(), tonumber(take())
      if position < 0 then
        redis.call('HDEL', latest, signal)
      else
        redis.call('HSET', latest, signal, ARGV[first_update + 2 * position + 2])
      end
    end
  end
  at = next_game
end
return conflicts
