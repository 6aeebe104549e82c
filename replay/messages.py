"""Files of MQTT messages, one a line: recordings, and what `gainline convert` prints."""

from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from engine.frames import FRAMES_PER_S, Frame
from engine.wire import Event, GameKey, RefusedError, decode, encode, topic_for
from replay.files import Report
from replay.script import Cue, Script, play_gap_s, stamp_gap_s
from streams.documents import AnyPlay
from streams.recorder import Line

_decoder = msgspec.json.Decoder(Line)


def message_line(key: GameKey, event: Event) -> bytes:
    return encode(Line(topic_for(key, event), Raw(encode(event)))) + b"\n"


def is_messages(content: bytes) -> bool:
    head = content[:1_000_000].removeprefix(BOM_UTF8).splitlines()[:50]
    return any(
        line.lstrip().startswith(b"{") and b'"topic"' in line and b'"payload"' in line
        for line in head
    )


def read_messages(path: Path, content: bytes, games: Collection[str], report: Report) -> Script:
    """In file order. With `games`, only those."""
    cues = list(_cues(path, content, games, report))
    return Script(list(dict.fromkeys(cue.key for cue in cues)), len(cues), lambda: cues)


def _cues(path: Path, content: bytes, games: Collection[str], report: Report) -> Iterator[Cue]:
    due_s, arrived_s = 0.0, None
    # Without arrival times each game keeps its own clock, and the file moves at the fastest.
    game_due_s: dict[GameKey, float] = {}
    latest_play: dict[GameKey, AnyPlay] = {}
    runs_of: dict[GameKey, dict[str, int]] = {}
    run_number: dict[GameKey, int] = {}
    for number, text in enumerate(content.removeprefix(BOM_UTF8).splitlines(), 1):
        if not text.strip():
            continue
        try:
            line = _decoder.decode(text)
            key, event = decode(line.topic, bytes(line.payload))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, RefusedError) as error:
            report(f"{path}, line {number} is left out: {error}")
            continue
        if games and key.game not in games:
            continue
        # Each run of the file becomes a run of its own, told from the first by a number.
        runs = runs_of.setdefault(key, {})
        if event.run is not None and not (event.mode == "live" and isinstance(event, Frame)):
            run_number[key] = runs.setdefault(event.run, len(runs) + 1)
        event = replace(event, run=str(n) if (n := run_number.get(key, 1)) > 1 else None)
        if line.arrived_s is not None:
            due_s += stamp_gap_s(arrived_s, line.arrived_s) or 0
            arrived_s = line.arrived_s
        else:
            gap_s = 1 / FRAMES_PER_S if isinstance(event, Frame) else 0.0
            previous = latest_play.get(key)
            if isinstance(event, AnyPlay) and (previous is None or event.order > previous.order):
                latest_play[key], gap_s = event, play_gap_s(previous, event) if previous else 0
            game_due_s[key] = game_due_s.get(key, due_s) + gap_s
            due_s = max(due_s, game_due_s[key])
        yield Cue(due_s, key, event)
