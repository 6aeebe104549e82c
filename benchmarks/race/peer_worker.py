"""The usual stack: FastStream, pydantic, one xgboost call an event, and one update to Redis.

With `batched`, the handler queues each event, and one call and one pipeline serve each 5 ms.
That acknowledges before it commits, so it could lose events; it is here for its speed.
"""

import asyncio
import json
import sys
from pathlib import Path

import numpy as np
import uvloop
from faststream.mqtt import MQTTBroker, QoS
from pydantic import BaseModel
from redis.asyncio import Redis

from benchmarks.race.peer_models import features, load

_LINGER_S = 0.005


class Situation(BaseModel):
    home_score: int
    away_score: int
    possession: str | None = None
    down: int | None = None
    distance: int | None = None
    yards_to_goal: int | None = None


class Event(BaseModel):
    type: str
    id: str | None = None
    period: int = 1
    clock_s: float | None = None
    home_timeouts: int | None = None
    away_timeouts: int | None = None
    spread: float | None = None
    after: Situation | None = None


def row_of(event, spread):
    after = event.after or Situation(home_score=0, away_score=0)
    sign = -1 if after.possession == "away" else 1
    timeouts = [event.home_timeouts or 0, event.away_timeouts or 0][::sign]
    ball = after.down or 1, after.distance or 10, after.yards_to_goal or 75
    lead = sign * (after.home_score - after.away_score)
    return features(
        sign > 0, event.period, event.clock_s or 0, lead, *ball, *timeouts, sign * spread
    )


async def main(mqtt_url, redis_url, folder, how):
    model, redis = load(Path(folder), "win"), Redis.from_url(redis_url)
    broker = MQTTBroker(mqtt_url, version="3.1.1", logger=None)
    spreads, waiting = {}, asyncio.Queue()

    async def score(events):
        rows = np.array([row_of(event, spreads.get(game, 0)) for game, event in events], np.float32)
        writes = redis.pipeline(transaction=False)
        for (game, event), chance in zip(events, model.inplace_predict(rows).tolist(), strict=True):
            update = json.dumps({"game": game, "play": event.id, "chance": chance})
            writes.xadd(f"gainline:{{nfl:{game}}}:updates", {"json": update})
            writes.hset(f"gainline:{{nfl:{game}}}:latest", "win_probability", update)
            writes.publish(f"gainline:nfl:{game}:win_probability", update)
        await writes.execute()

    @broker.subscriber("gainline/feed/#", qos=QoS.AT_LEAST_ONCE)
    async def handle(event: Event):
        # As an argument, the message would be fetched on a thread, which halves the peer's speed.
        game = broker.context.get_local("message").raw_message.topic.rpartition("/")[2]
        if event.spread is not None:
            spreads[game] = event.spread
        if how == "batched":
            waiting.put_nowait((game, event))
        else:
            await score([(game, event)])

    await broker.start()
    print("ready", flush=True)
    while True:
        first = await waiting.get()
        await asyncio.sleep(_LINGER_S)
        await score([first, *(waiting.get_nowait() for _ in range(waiting.qsize()))])


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
