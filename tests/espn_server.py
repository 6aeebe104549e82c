"""A stand-in for ESPN on loopback. It serves finished games as if they were being played.

    async with espn_server([live(sample_summary(), seed=1)], faults=0.2) as espn:
        await follow_espn(EspnSettings("nfl", espn.base_url, poll_s=0.002), send)

A game moves on by one response each time it is asked for, so no result depends on timing.
"""

import asyncio
import gzip
import json
import random
import time
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

import msgspec
from aiohttp import web

from replay.samples import sample_games

FAULTS = ("stall", "429", "500", "stale", "short", "cut_off", "broken_json", "dropped")
_STATES = {"SCHEDULED": "pre", "FINAL": "post", "POSTPONED": "post"}
_TEAM_IDS = {"home": "1", "away": "2"}
_PLAY_TYPES = {
    "run": ("5", "Rush"),
    "kneel": ("5", "Rush"),
    "pass": ("24", "Pass Reception"),
    "spike": ("3", "Pass Incompletion"),
    "punt": ("52", "Punt"),
    "field_goal": ("59", "Field Goal Good"),
    "kickoff": ("53", "Kickoff"),
    "penalty": ("8", "Penalty"),
    "period_end": ("2", "End Period"),
}


def load(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def with_status(summary, name, **competition_fields):
    """`name` is ESPN's, less its prefix: SCHEDULED, IN_PROGRESS, HALFTIME, FINAL, POSTPONED."""
    said = {
        "name": f"STATUS_{name}",
        "state": _STATES.get(name, "in"),
        "completed": name == "FINAL",
        "shortDetail": name.replace("_", " ").title(),
    }
    competition = summary["header"]["competitions"][0] | {"status": {"type": said}}
    header = summary["header"] | {"competitions": [competition | competition_fields]}
    return summary | {"header": header}


def rows_of(summary):
    """Each play with the number of its drive."""
    drives = summary.get("drives", {}).get("previous", [])
    return [(number, play) for number, drive in enumerate(drives) for play in drive["plays"]]


def under_way(summary, rows):
    """The summary with only these rows. As at ESPN, the live drive is listed twice."""
    plays = {}
    for number, play in rows:
        plays.setdefault(number, []).append(play)
    drives = [summary["drives"]["previous"][n] | {"plays": plays[n]} for n in plays]
    listed = {"previous": drives, "current": drives[-1]} if drives else {}
    return with_status(summary, "IN_PROGRESS") | {"drives": listed}


def live(summary, seed=0, plays_per_response=4):
    """Responses from before kickoff to `summary` itself, with drafts, late plays and ghosts."""
    rng, rows = random.Random(seed), rows_of(summary)
    responses = [with_status(summary, "SCHEDULED") | {"drives": {}}]
    flaws = [rng.choices(("none", "draft", "late", "ghost"), (84, 10, 3, 3))[0] for _ in rows]
    mended_at = [index + plays_per_response * rng.randint(1, 6) for index in range(len(rows))]
    for count in [*range(1, len(rows), plays_per_response), len(rows)]:
        shown = []
        for index, (drive, play) in enumerate(rows[:count]):
            flaw = flaws[index] if count <= mended_at[index] else "none"
            if flaw != "late":
                shown.append((drive, _draft(play) if flaw == "draft" else play))
            if flaw == "ghost":
                shown.append((drive, _draft(play) | {"id": f"{play['id']}99"}))
        responses.append(under_way(summary, shown))
    # The final is called while the last flaws still stand.
    return [*responses, responses[-1] | {"header": summary["header"]}, summary]


def _draft(play):
    clock = {"displayValue": "7:07"}
    return play | {"text": "Draft.", "statYardage": play.get("statYardage", 0) + 3, "clock": clock}


def sample_summary(index=0, starts_at=None):
    """A sample game in ESPN's shape, dated now. Its tries are folded into their touchdowns."""
    game = sample_games()[index]
    plays = []
    for play in game.plays:
        if play.kind in ("extra_point", "two_point"):
            plays[-1] |= {"homeScore": play.after.home_score, "awayScore": play.after.away_score}
        elif play.kind in _PLAY_TYPES:
            plays.append(_espn_play(game.key.game, play))
    competitors = [
        {
            "id": _TEAM_IDS[side],
            "homeAway": side,
            "score": str(getattr(game.status, f"{side}_score")),
            "team": {"id": _TEAM_IDS[side], "abbreviation": getattr(game.info, f"{side}_team")},
        }
        for side in _TEAM_IDS
    ]
    header = {
        "id": game.key.game,
        "league": {"slug": "nfl"},
        "season": {"year": game.info.season, "type": 3 if game.info.postseason else 2},
        "competitions": [{"competitors": competitors, "neutralSite": game.info.neutral_site}],
    }
    summary = {
        "header": header,
        "drives": {"previous": [{"id": "1", "plays": plays}]},
        "pickcenter": [{"spread": -(game.info.spread or 0), "overUnder": game.info.total}],
    }
    return with_status(summary, "FINAL", date=f"{starts_at or datetime.now(UTC):%Y-%m-%dT%H:%MZ}")


def _espn_play(game, play):
    number, name = _PLAY_TYPES[play.kind]
    before, after = play.before or play.after, play.after
    points = after.home_score + after.away_score - before.home_score - before.away_score
    if play.kind == "field_goal" and not points:
        number, name = "60", "Field Goal Missed"
    if points >= 6:
        number, name = ("68", "Rushing Touchdown") if number == "5" else ("67", "Passing Touchdown")
    minutes, seconds = divmod(int(play.clock_s or 0), 60)
    return {
        "id": f"{game}{play.id}",
        "sequenceNumber": str(int(play.order) * 100),
        "type": {"id": number, "text": name},
        "text": name,
        "homeScore": after.home_score,
        "awayScore": after.away_score,
        "period": {"number": play.period},
        "clock": {"displayValue": f"{minutes}:{seconds:02}"},
        "scoringPlay": points > 0,
        "statYardage": play.yards or 0,
        "start": _espn_spot(before),
        "end": _espn_spot(after),
    }


def _espn_spot(at):
    if not (at.possession and at.yards_to_goal):
        return {"down": -1}
    return {
        "down": at.down or 0,
        "distance": at.distance or 0,
        "yardLine": 100 - at.yards_to_goal if at.possession == "home" else at.yards_to_goal,
        "yardsToEndzone": at.yards_to_goal,
        "team": {"id": _TEAM_IDS[at.possession]},
    }


@dataclass
class Espn:
    # By id, each game's responses: summaries, or handlers. The last is served from then on.
    games: dict
    faults: float
    seed: int
    # Served in place of a scoreboard made from the games: bytes, or a handler.
    scoreboard: object = None
    base_url: str = ""
    asked: Counter = field(default_factory=Counter)
    injected: Counter = field(default_factory=Counter)
    # Of each request: when it came, its path and its query.
    requests: list = field(default_factory=list)

    async def answer(self, request):
        self.requests.append((time.monotonic(), request.path, dict(request.query)))
        game = request.query.get("event")
        if game is not None and game not in self.games:
            return web.json_response({"code": 404}, status=404)
        turn = self.asked[game]
        self.asked[game] += 1
        rng = random.Random(f"{self.seed} {game} {turn}")
        fault = rng.choice(FAULTS) if rng.random() < self.faults else None
        self.injected[fault] += 1
        if game is None:
            content = self.scoreboard or {"events": self._events()}
        else:
            content = self._response(game, turn - rng.randint(1, 6) if fault == "stale" else turn)
        if callable(content):
            return await content(request)
        if game and fault == "short" and (rows := rows_of(content)):
            short = under_way(content, rows[: rng.randrange(len(rows))])
            content = short | {"header": content["header"]}
        body = content if isinstance(content, bytes) else msgspec.json.encode(content)
        return await _spoiled(request, body, fault)

    def _response(self, game, turn):
        return self.games[game][max(0, min(turn, len(self.games[game]) - 1))]

    def _events(self):
        latest = (
            [r for r in responses[: self.asked[game] + 1] if isinstance(r, dict)][-1]
            for game, responses in self.games.items()
        )
        return [summary["header"] for summary in latest]


async def _spoiled(request, body, fault):
    if fault in ("429", "500"):
        headers = {"Retry-After": "0"} if fault == "429" else {}
        return web.Response(status=int(fault), headers=headers)
    response = web.StreamResponse(headers={"Content-Length": str(len(body))})
    if fault in ("stall", "cut_off"):
        await response.prepare(request)
        await response.write(body[: len(body) // 2])
        await asyncio.sleep(0.05 if fault == "stall" else 0)
    if fault in ("stall", "cut_off", "dropped"):
        if request.transport:
            request.transport.close()
        return response
    body = body[: len(body) // 2] if fault == "broken_json" else body
    return web.Response(body=body, content_type="application/json")


@asynccontextmanager
async def serving(handler):
    """Yields the URL at which `handler` answers every GET."""
    app = web.Application()
    app.router.add_get("/{path:.*}", handler)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


@asynccontextmanager
async def espn_server(games=None, *, faults=0.0, seed=0, scoreboard=None):
    """`games` holds each game's responses, by default a sample's. `faults` is the share spoiled."""
    games = [live(sample_summary())] if games is None else games
    espn = Espn({game[0]["header"]["id"]: game for game in games}, faults, seed, scoreboard)
    async with serving(espn.answer) as espn.base_url:
        yield espn
