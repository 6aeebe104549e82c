-- Stores and publishes one batch. Nothing runs in between, but Redis does not undo a script that
-- fails half-way, so whatever could fail is checked before a game is written. A Redis that is full
-- refuses a script's first write or none.
--
-- KEYS: for each game its header, facts, updates and latest; then, if there are dead letters,
-- their stream and its commit id.
-- ARGV: read in order through take(), as redis_store.py writes them.
-- Returns, for each game that was not written, its position, why not, and the stored seq or fence.
local at = 0
local function take()
  at = at + 1
  return ARGV[at]
end

local function usable(key, wanted)
  local found = redis.call('TYPE', key).ok
  return found == wanted or found == 'none'
end

local commit_id, fence, format, updates_kept = take(), take(), take(), take()
local writer, number = commit_id:match('^(.*)-(%d+)$')

-- Only the reply was lost, or this is a first try that the network held up past its retry.
local function is_done(last_id)
  if type(last_id) ~= 'string' then return false end
  local last_writer, last_number = last_id:match('^(.*)-(%d+)$')
  return last_writer == writer and tonumber(last_number) >= tonumber(number)
end

local function write(header, facts, updates, latest, may_expire)
  local seq = take()
  redis.call('HSET', header, 'format', format, 'commit', commit_id, 'seq', seq, 'json', take(),
    'expires', may_expire and 1 or 0)
  local keep_ms = take()
  if take() == '1' then redis.call('DEL', facts, latest) end
  for _ = 1, tonumber(take()) do redis.call('HSET', facts, take(), take()) end
  for _ = 1, tonumber(take()) do redis.call('XADD', updates, '*', 'json', take()) end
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
  if not may_expire then return end
  if tonumber(seq) > tonumber(updates_kept) then
    redis.call('XTRIM', updates, 'MAXLEN', updates_kept)
  end
  for _, key in ipairs({header, facts, updates, latest}) do
    if keep_ms == '0' then redis.call('PERSIST', key) else redis.call('PEXPIRE', key, keep_ms) end
  end
end

local unwritten = {}
for game = 0, tonumber(take()) - 1 do
  local header, facts, updates, latest = unpack(KEYS, 4 * game + 1, 4 * game + 4)
  local length = tonumber(take())
  local next_game, seq_before = at + length, tonumber(take())
  local stored = redis.pcall('HMGET', header, 'seq', 'commit', 'fence', 'expires')
  local stored_seq, stored_fence = tonumber(stored[1] or '0'), tonumber(stored[3] or '0')
  if stored.err or not (stored_seq and stored_fence)
      or not (usable(facts, 'hash') and usable(updates, 'stream') and usable(latest, 'hash')) then
    unwritten[#unwritten + 1] = {game, 'unwritable', 0}
  elseif fence ~= '0' and stored_fence > tonumber(fence) then
    return {{game, 'fenced', stored_fence}}
  elseif is_done(stored[2]) then
    -- Nothing is left to do.
  elseif stored_seq ~= seq_before then
    unwritten[#unwritten + 1] = {game, 'seq', stored_seq}
  else
    -- Releases up to 0.2 wrote no `expires`, and promised to keep a game until it is deleted.
    write(header, facts, updates, latest, not stored[1] or stored[4] == '1')
    if tonumber(fence) > stored_fence then redis.call('HSET', header, 'fence', fence) end
  end
  at = next_game
end

local letters, letters_commit = KEYS[#KEYS - 1], KEYS[#KEYS]
local letters_kept, letter_count = take(), tonumber(take())
if letter_count > 0 and usable(letters, 'stream')
    and not is_done(redis.pcall('GET', letters_commit)) then
  for _ = 1, letter_count do
    redis.call('XADD', letters, 'MAXLEN', letters_kept, '*',
      'topic', take(), 'reason', take(), 'payload', take())
  end
  redis.call('SET', letters_commit, commit_id)
end
return unwritten
