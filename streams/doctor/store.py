"""Checks Redis, and what the workers and feeds have left in it."""

import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import msgspec
from redis.asyncio import RedisCluster
from redis.exceptions import ResponseError

from engine.wire import LEAGUES
from streams.bus import Heartbeat, StoreError
from streams.doctor.findings import Findings
from streams.lease import leases
from streams.redis_client import as_store_error
from streams.redis_store import DEAD_LETTERS_KEY, RedisStore

# A busy college Saturday.
_ROOM_WANTED_BYTES = 200 << 20
_CLOCKS_APART_S = 2
_RECENT_S = 600
_BEATS_MISSED = 3
_WRITE_SCRIPT = b"return redis.call('SET', KEYS[1], '', 'PX', 1)"


async def check_store(url: str) -> Findings:
    found, store, parts = Findings(), RedisStore(url), urlsplit(url)
    try:
        with as_store_error():
            client = await store.client()
            is_cluster = isinstance(client, RedisCluster)
            nodes = [{"target_nodes": n} for n in client.get_primaries()] if is_cluster else [{}]
            found.ok("Redis", f"a cluster of {len(nodes)}" if is_cluster else "it answers")
            found.exposure("Redis", parts.hostname, parts.scheme == "rediss", bool(parts.password))
            await _check_writing(store, found)
            # Some hosted servers keep INFO to themselves.
            with suppress(ResponseError):
                _check_settings([await client.info(**node) for node in nodes], found)
            began_s = time.time()
            seconds, microseconds = await client.time(**nodes[0])
            now_s = seconds + microseconds / 1e6
            if (apart_s := max(began_s - now_s, now_s - time.time())) > _CLOCKS_APART_S:
                mend = "run NTP on every machine: revisions and data age rely on the clocks"
                found.warn("clocks", f"Redis's is {apart_s:.0f} s from this machine's", mend)
            await _check_workers(store, 1000 * now_s, found)
            await _check_feeds(client, now_s, found)
            await _check_dead_letters(client, now_s, found)
    except StoreError as error:
        found.unreachable("Redis", error)
    finally:
        await store.close()
    return found


async def _check_writing(store: RedisStore, found: Findings) -> None:
    try:
        await store.run_script(_WRITE_SCRIPT, ["gainline:{doctor}:probe"], [])
    except StoreError as error:
        mend = "free memory or disk, name the primary, or let this user run scripts on gainline:*"
        found.fail("Redis writes", str(error), mend)


def _check_settings(nodes: list[dict[str, Any]], found: Findings) -> None:
    if all(node["aof_enabled"] for node in nodes):
        found.ok("Redis persistence", "on")
    else:
        found.fail("Redis persistence", "a restart would lose games", "set `appendonly yes`")
    limited = [node for node in nodes if node["maxmemory"]]
    if any(node["maxmemory_policy"] != "noeviction" for node in limited):
        mend = "set `maxmemory-policy noeviction`"
        found.fail("Redis eviction", "a live game could be evicted", mend)
    room = min((node["maxmemory"] - node["used_memory"] for node in limited), default=None)
    if room is not None and room < _ROOM_WANTED_BYTES / len(nodes):
        detail = f"{max(room, 0) >> 20} MB are left, and a game takes 1 to 2"
        found.warn("Redis memory", detail, "raise `maxmemory`, or lower --keep-days")


async def _check_workers(store: RedisStore, now_ms: float, found: Findings) -> None:
    held = [lease for lease in await leases(store) if lease.until_ms > now_ms]
    if not held:
        found.fail("workers", "none is at work", "start `gainline run` with this --redis")
    for lease in held:
        found.ok("workers", f"{lease.holder} takes {lease.scope}")
        if lease.standby_ms > now_ms:
            found.ok("standby", f"{lease.holder} has one")
        else:
            mend = "start a second `gainline run` with the same settings"
            found.warn("standby", f"{lease.holder} has none", mend)
    left_out = [
        league for league in LEAGUES if not any(each.scope.covers(f"{league}/") for each in held)
    ]
    if held and left_out:
        mend = "if you cover those games, add them to a worker's --only"
        found.warn("leagues", f"no worker takes all of {', '.join(left_out)}", mend)


async def _check_feeds(client: Any, now_s: float, found: Findings) -> None:
    beating = 0
    async for name in client.scan_iter("gainline:{*}:heartbeat", count=1000):
        prefix = name.decode().removesuffix(":heartbeat")
        if not (stored := await client.get(name)):
            continue
        beat = msgspec.json.decode(stored, type=Heartbeat)
        state = msgspec.json.decode(await client.hget(f"{prefix}:latest", "state") or b"{}")
        if (age_s := now_s - beat.at_s) <= _BEATS_MISSED * beat.interval_s:
            beating += 1
        elif state.get("status") != "final" and state.get("mode") != "replay":
            detail = f"{prefix.removeprefix('gainline:')} has been silent for {age_s:.0f} s"
            found.warn("feeds", detail, "read its bridge's log, and restart it or use --game-as")
    if beating:
        found.ok("feeds", f"games with a heartbeat: {beating}")
    else:
        found.warn("feeds", "no game has a heartbeat", "start `gainline feed`, or your publisher")


async def _check_dead_letters(client: Any, now_s: float, found: Findings) -> None:
    letters = await client.xrevrange(DEAD_LETTERS_KEY, "+", int(1000 * (now_s - _RECENT_S)))
    if letters:
        topic, reason = (letters[0][1][name].decode() for name in (b"topic", b"reason"))
        detail = f"{len(letters)} in {_RECENT_S // 60} minutes, the last on {topic}: {reason}"
        found.warn("refused messages", detail, "correct that publisher")
