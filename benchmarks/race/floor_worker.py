"""The floor: Gainline's own MQTT client and commit, with no engine between them.

Each event commits the updates that the engine gave it beforehand, so their number and size match.
"""

import gc
import sys
from itertools import count
from pathlib import Path

import msgspec
import uvloop

from engine.wire import GameKey
from streams.bus import Commit, GameCommit
from streams.mqtt_client import Broker
from streams.mqtt_inbox import MqttInbox
from streams.redis_store import RedisStore

_KEPT_MS = 3_600_000


async def main(mqtt_url, redis_url, prepared):
    updates_of = msgspec.msgpack.decode(
        Path(prepared).read_bytes(), type=dict[str, list[list[tuple[str, bytes]]]]
    )
    remaining = {topic: iter(each) for topic, each in updates_of.items()}
    inbox = MqttInbox(Broker.from_url(mqtt_url), "floor", lambda: print("ready", flush=True))
    store, seqs = RedisStore(redis_url), dict.fromkeys(remaining, 0)
    gc.freeze()
    for number in count():
        games = {}
        for topic, payload, _ in await inbox.receive():
            if topic not in games:
                key, seq = GameKey(*topic.split("/")[2:]), seqs[topic]
                games[topic] = GameCommit(key, seq, seq, b"{}", False, {}, [], {}, keep_ms=_KEPT_MS)
            game, updates = games[topic], next(remaining[topic])
            game.facts[f"play:{game.seq}"] = payload
            game.latest |= {
                signal: len(game.updates) + at for at, (signal, _) in enumerate(updates)
            }
            game.updates += updates
            game.seq = seqs[topic] = game.seq + len(updates)
        await store.commit(Commit(f"floor-{number}", list(games.values()), []))
        inbox.acknowledge()


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
