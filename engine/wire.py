"""Topics and payloads: the one place where bytes from outside become events."""

import re
from functools import lru_cache
from typing import NamedTuple

import msgspec

from engine.events import FeedEvent, FootballEvent
from engine.frames import Frame
from engine.rugby.events import RugbyEvent

FEED_PREFIX = "gainline/feed/"
TRACK_PREFIX = "gainline/track/"
_EVENTS = {"nfl": FootballEvent, "cfb": FootballEvent, "nrl": RugbyEvent}
LEAGUES = tuple(_EVENTS)
# A frame of 22 players takes about 2 kB.
MAX_MESSAGE_BYTES = 64 * 1024
# No separator, wildcard or hash tag of MQTT or Redis, so an id stays text in every topic and key.
_GAME_ID = re.compile(r"[A-Za-z0-9_.\-]{1,64}")

Event = FeedEvent | Frame

_feed_decoders = {league: msgspec.json.Decoder(events) for league, events in _EVENTS.items()}
_frame_decoder = msgspec.json.Decoder(Frame)
encode = msgspec.json.Encoder().encode


class RefusedError(Exception):
    """A message that cannot be used. The text says why; nothing else is affected."""


class GameKey(NamedTuple):
    league: str
    game: str


def game_key(league: str, game: str) -> GameKey:
    if league not in LEAGUES:
        raise RefusedError(f"league {league[:64]!r} is not one of: {', '.join(LEAGUES)}")
    if not _GAME_ID.fullmatch(game):
        raise RefusedError(f"game id {game[:80]!r} is not 1 to 64 letters, digits, '_', '.' or '-'")
    return GameKey(league, game)


def topic_for(key: GameKey, event: Event) -> str:
    return f"{TRACK_PREFIX if isinstance(event, Frame) else FEED_PREFIX}{key.league}/{key.game}"


def decode(topic: str, payload: bytes) -> tuple[GameKey, Event]:
    key = _key_in(topic)
    if len(payload) > MAX_MESSAGE_BYTES:
        raise RefusedError(f"the message is over the limit of {MAX_MESSAGE_BYTES} bytes")
    if key.league == "nrl" and topic.startswith(TRACK_PREFIX):
        raise RefusedError("tracking frames are for football: send rugby league's tackles as plays")
    try:
        if topic.startswith(TRACK_PREFIX):
            return key, _frame_decoder.decode(payload)
        return key, decode_fact(payload, key.league)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise RefusedError(str(error)[:500]) from error
    except RecursionError as error:
        raise RefusedError("the message is nested too deeply") from error


def decode_fact(payload: bytes, league: str = "nfl") -> FeedEvent:
    fact: FeedEvent = _feed_decoders[league].decode(payload)
    return fact


class _NamesRun(msgspec.Struct):
    run: str | None = None


def run_named_in(payload: bytes) -> str:
    """Empty if there is none, or the payload is too broken to tell."""
    try:
        return (msgspec.json.decode(payload[:MAX_MESSAGE_BYTES], type=_NamesRun).run or "")[:256]
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return ""


@lru_cache(maxsize=4096)
def _key_in(topic: str) -> GameKey:
    parts = topic.split("/")
    if len(parts) != 4 or not topic.startswith((FEED_PREFIX, TRACK_PREFIX)):
        raise RefusedError(
            f"the topic is not {FEED_PREFIX}LEAGUE/GAME or {TRACK_PREFIX}LEAGUE/GAME"
        )
    return game_key(parts[2], parts[3])
