"""Messages that must be refused, made from good ones."""

import json

from engine.wire import MAX_MESSAGE_BYTES

_WRONG_FIELDS = (
    *({"type": "drive"}, {"type": None}, {"v": 2}, {"mode": "test"}, {"surprise": 1}),
    *({"revision": -1}, {"revision": 1.7e12}, {"revision": "now"}, {"run": "r" * 65}),
    *({"period": 0}, {"clock_s": 1e9}, {"id": ""}, {"after": {"home_score": -7}}),
)
_WRONG_TOPICS = (
    *("gainline/feed/nfl", "gainline/feed/nba/1", "gainline/feed/nfl/a/b", "gainline/feed/nfl/{a}"),
    *("gainline/track/nfl/1", "gainline/heartbeat/nfl/1", f"gainline/feed/nfl/{'x' * 5000}"),
)


def junk(topic, payload, random):
    """One in twenty is oversized, and one in 10,000 is 5 MB."""
    # It would win, if it were let in.
    later = json.loads(payload) | {"revision": 4e9}
    way = random.random()
    if way < 0.0001:
        return topic, b"x" * 5_000_000
    if way < 0.05:
        return topic, json.dumps(later).encode() + b" " * MAX_MESSAGE_BYTES
    if way < 0.1:
        return topic, b'{"before":' + random.choice((b"[", b'{"a":')) * random.randint(1, 10_000)
    if way < 0.3:
        return topic, payload[: random.randrange(len(payload))]
    if way < 0.45:
        return topic, random.randbytes(random.randrange(300))
    if way < 0.55:
        return random.choice(_WRONG_TOPICS), payload
    return topic, json.dumps(later | random.choice(_WRONG_FIELDS)).encode()
