"""Feeds damaged copies of real documents to every decoder of ours, under caps on time and memory.

    python -m tests.harness.fuzz DATA_FOLDER INPUTS_FOR_EACH [SEED [START_OF_NAME]]

A decoder may refuse an input, with a reason. What it accepts must pass the wire and the engine.
It runs as a process of its own, because the caps are the process's.
"""

import asyncio
import gzip
import io
import json
import resource
import signal
import sys
import time
import traceback
from contextlib import redirect_stdout
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from random import Random

import msgspec

from engine.core import Engine, Incoming
from engine.wire import RefusedError, decode, encode, topic_for
from gainline.bridges import print_games
from models.bundle import load_models
from replay.punt_simulator import simulate_punt
from streams.bus import Message
from streams.documents import UNREADABLE, DocumentError
from streams.espn.scoreboard import games_of_day, read_header, read_scoreboard
from streams.espn.summary import read_summary
from streams.heartbeats import decode_heartbeat
from streams.rugby.champion_data import read_champion_data
from streams.rugby.match_centre import read_match_centre
from streams.rugby.sites import ChampionDataSite, MatchCentreSite, Round
from streams.sportradar import shapes
from streams.sportradar.live_game import LiveGame
from streams.sportradar.play_by_play import read_play_by_play
from tests.espn_server import load, rows_of, under_way
from tests.games import KEY, super_bowl
from tests.sportradar_server import bal_cin, document_with, entries_of, push_line

CPU_CAP_S = 2
MEMORY_CAP_BYTES = 1 << 30
_ODD_VALUES = (
    *(None, True, False, [], {}, [[]], [None], [{}], {"": None}),
    *(0, -1, 1, 5, 31, 99, 100, 251, 901, 2**31, 2**63, -(2**63), 10**400, 0.5, 1e308, -1e308),
    *("", " ", "0", "-1", "99:99", "1:2:3", "9" * 5000, "nan", "inf", "1e999", "\u00b2", "\x00"),
    *(
        "\ud800",
        "http://[",
        "0001-01-01T00:00Z",
        "9999-12-31T23:59:59-23:00",
        "a" * 50_000,
        "1 " * 20_000,
    ),
)


def damaged(document, random):
    """As bytes: with values replaced, swapped, dropped or repeated, or the text itself broken."""
    text = json.dumps(document).encode()
    if random.random() < 0.15:
        at = random.randrange(len(text))
        junk = random.choice((b"", random.randbytes(4), b"[" * 20_000, b'{"a":' * 10_000, b"\\"))
        return text[:at] + junk + text[at + random.choice((0, 1, len(text))) :]
    copy = json.loads(text)
    places = {}
    _gather(copy, "", places)
    # By kind of place, so that a header's fields are hit as often as a play's.
    for alike in random.choices(list(places.values()), k=random.choice((1, 1, 2, 5))):
        value, way = random.choice(_ODD_VALUES), random.random()
        for holder, name in alike if random.random() < 0.2 else [random.choice(alike)]:
            if way < 0.1 and isinstance(holder, dict):
                holder.pop(name, None)
            elif way < 0.2 and isinstance(holder, list) and len(holder) < 50:
                holder.append(holder[name])
            elif way < 0.4:
                other, other_name = random.choice(alike)
                if isinstance(other, list) or other_name in other:
                    holder[name] = other[other_name]
            else:
                holder[name] = value
    return json.dumps(copy).encode()


def _gather(holder, path, places):
    for name, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        place = f"{path}/{name if isinstance(holder, dict) else '*'}"
        places.setdefault(place, []).append((holder, name))
        if isinstance(value, dict | list):
            _gather(value, place, places)


def _ignore(problem):
    pass


def _reading(reader):
    def read(content):
        document = reader(content, _ignore)
        return document.key, document.events()

    return read


def _message(topic, others, content):
    key, event = decode(topic, content)
    return key, [*others, event, *others]


def _pushed(document, content):
    game = LiveGame("nfl", document["id"], _ignore)
    events = game.from_rest(encode(document), 1)
    try:
        message = msgspec.json.decode(content, type=shapes.Message, strict=False)
    except UNREADABLE as error:
        raise DocumentError(str(error)) from error
    return KEY, events + game.from_push(message, 2)


def _shown(games):
    """As a bridge uses a list of games."""
    with redirect_stdout(io.StringIO()):
        print_games(games)
    now = datetime(2027, 1, 1, tzinfo=UTC)
    games_of_day(games, now.date(), now)
    return [game.is_long_past(now) for game in games], []


def _listing(kind, match, content):
    """With no session, so that it can ask nobody."""

    async def answer(page, *_):
        return content if page.endswith(("draw/data", "fixture.json")) else match

    site = kind(None, "unused", 1)
    site._get, site.report = answer, _ignore
    return _shown(asyncio.run(site.matches(Round())))


def targets(data):
    """By name, a decoder and the real documents to damage."""

    def plain(values):
        return json.loads(encode(values))

    def short_summary(path, rows):
        whole = {k: v for k, v in load(path).items() if k in ("header", "drives", "pickcenter")}
        return under_way(whole, rows_of(whole)[rows]) | {"header": whole["header"]}

    football, frames = super_bowl().events(), simulate_punt("p", "home", 70, seed=1)[::2]
    summaries = [
        short_summary(min((data / "nfl/espn/summary").iterdir()), slice(25)),
        short_summary(
            data / "feeds/espn/ncaaf_2019_BAY_TCU_3ot_summary_final.json.gz", slice(-30, None)
        ),
    ]
    scoreboard = load(data / "feeds/espn/nfl_2022_scoreboard_live.json.gz")
    entries = entries_of(bal_cin(data))[:25]
    sportradar = document_with(bal_cin(data), entries[:20])
    pushes = [json.loads(push_line(sportradar["id"], entry)) for entry in entries[15:]]
    centre = load(data / "rugby/nrlcom/raw_match_centre_raiders_v_warriors.json.gz")
    centre = {k: v for k, v in centre.items() if k != "stats"}
    rugby = read_match_centre(encode(centre), _ignore).events()
    with gzip.open(data / "rugby/championdata/nrl_2024.jsonl.gz") as season:
        champion = json.loads(season.readline())
    kickoff = "2024-03-03T02:30:00Z"
    draw = {"fixtures": [{"matchCentreUrl": "/draw/a/", "clock": {"kickOffTimeLong": kickoff}}]}
    listed = {"matchId": 1, "roundNumber": 1, "matchStatus": "playing", "utcStartTime": kickoff}
    beat = "gainline/heartbeat/nfl/game"
    return {
        "football events": (
            partial(_message, "gainline/feed/nfl/g", football[:6]),
            plain(football[:30] + football[-1:]),
        ),
        "rugby events": (
            partial(_message, "gainline/feed/nrl/g", rugby[:6]),
            plain(rugby[:30] + rugby[-1:]),
        ),
        "frames": (partial(_message, "gainline/track/nfl/g", frames[:15]), plain(frames[15:30])),
        "heartbeats": (
            lambda content: (decode_heartbeat(Message(beat, content)), []),
            [{"interval_s": 3}],
        ),
        "ESPN summary": (_reading(read_summary), summaries),
        "ESPN header": (
            lambda content: _shown([read_header(content)]),
            [{"header": each["header"]} for each in summaries],
        ),
        "ESPN scoreboard": (
            lambda content: _shown(read_scoreboard(content, _ignore)),
            [{"events": scoreboard["events"][:2]}],
        ),
        "Sportradar REST": (_reading(read_play_by_play), [sportradar]),
        "Sportradar push": (partial(_pushed, sportradar), pushes),
        "NRL match centre": (_reading(read_match_centre), [centre]),
        "NRL draw": (partial(_listing, MatchCentreSite, encode(centre)), [draw]),
        "Champion fixture": (
            partial(_listing, ChampionDataSite, b""),
            [{"fixture": {"match": [listed]}}],
        ),
        "Champion Data": (_reading(read_champion_data), [champion]),
    }


def is_accepted(decoder, content, models):
    try:
        key, events = decoder(content)
    except (RefusedError, DocumentError) as error:
        if not str(error):
            raise
        return False
    batch = [Incoming(*decode(topic_for(key, event), encode(event))) for event in events]
    for changes in Engine(models).apply(batch).games.values():
        encode(changes.updates)
    return True


class TooSlowError(BaseException):
    """No decoder's `except Exception` may hide it."""


def _too_slow(*_):
    raise TooSlowError(f"over {CPU_CAP_S} s of CPU")


def main(data, inputs, seed=0, only=""):
    models, failures = load_models(), {}
    signal.signal(signal.SIGVTALRM, _too_slow)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
    for name, (decoder, documents) in targets(Path(data)).items():
        if not name.startswith(only):
            continue
        accepted = slowest_s = 0
        for number in range(int(inputs)):
            random = Random(f"{seed} {name} {number}")
            content, began_s = damaged(random.choice(documents), random), time.process_time()
            signal.setitimer(signal.ITIMER_VIRTUAL, CPU_CAP_S)
            try:
                accepted += is_accepted(decoder, content, models)
            except (Exception, TooSlowError) as error:
                where = traceback.extract_tb(error.__traceback__)[-1]
                said = f"{name}, input {number}: {traceback.format_exc(-4)[-900:]}"
                failures.setdefault((name, where.filename, where.lineno, str(error)[-25:]), said)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            slowest_s = max(slowest_s, time.process_time() - began_s)
        print(f"{name:<18} {accepted:>6} of {inputs} accepted; slowest {1000 * slowest_s:.0f} ms")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
    sys.exit("\n".join(failures.values()) or None)


if __name__ == "__main__":
    main(*sys.argv[1:])
