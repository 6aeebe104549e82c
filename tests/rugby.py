"""Builds rugby league's events, and made-up matches in the shapes of its two vendors."""

import json
from collections import Counter
from functools import partial

from aiohttp import web

from engine.rugby.events import RugbyPlay
from engine.wire import GameKey
from tests.conftest import ROOT
from tests.games import Subscriber, info

KEY = GameKey("nrl", "match")
ALWAYS = {"state", "win_probability", "scoreline", "form"}
WITH_TACKLES = ALWAYS | {"ex_try_set", "momentum", "gain", "decision"}
REAL_TACKLES = "rugby/nrl_2020_r3_cowboys_titans_play_the_balls.csv.gz"
# Match seconds, side, name and points. Home wins 8-5.
SCORES = [
    (300, "home", "try", 4),
    (380, "home", "conversion", 2),
    (2700, "away", "try", 4),
    (3500, "home", "penalty goal", 2),
    (4700, "away", "field goal", 1),
]
_NRL_TYPES = {"try": "Try", "field goal": "OnePointFieldGoal"}


class Match(Subscriber):
    """Each play takes ten seconds, and keeps the period and the score unless it is given others."""

    def __init__(self, models, season=2025, alert_rules=None, **about):
        super().__init__(models, [info(season, **about)], KEY, alert_rules)
        self.now = {"period": 1, "clock_s": 2400, "home_score": 0, "away_score": 0}
        self.count = 0

    def play(self, kind, team=None, score=None, **fields):
        self.count += 1
        self.now["clock_s"] = max(self.now["clock_s"] - 10, 0)
        self.now |= dict(zip(("home_score", "away_score"), score or (), strict=False))
        self.now |= {name: fields.pop(name) for name in ("period", "clock_s") if name in fields}
        ids = {"revision": 0, "id": str(self.count), "order": self.count}
        self.send(RugbyPlay(kind=kind, team=team, **ids, **self.now, **fields))
        assert not self.refused
        return self.state

    def tackles(self, team, *spots):
        return [self.play("tackle", team, x=x) for x in spots][-1]


def documented_table():
    return (ROOT / "docs/rugby.md").read_text().split("```csv\n")[1].split("```")[0]


def champion_data(match_s=4800, match_id=123450101, scores=SCORES):
    """As it stood after `match_s` seconds."""

    def timed(seconds):
        period = 1 + (seconds > 2400)
        return {"period": period, "periodSeconds": seconds - 2400 * (period - 1)}

    status = "complete" if match_s == 4800 else "playing" if match_s else "scheduled"
    about = {"matchId": match_id, "homeSquadId": 1, "awaySquadId": 2, "matchStatus": status}
    flow = [
        timed(at_s) | {"squadId": 1 + (side == "away"), "scoreName": name, "scorepoints": points}
        for at_s, side, name, points in scores
        if at_s <= match_s
    ]
    teams = [{"squadId": 1, "squadNickname": "Storm"}, {"squadId": 2, "squadNickname": "Eels"}]
    stats = {
        "matchInfo": about | timed(match_s) | {"utcStartTime": "2025-05-01T09:00:00Z"},
        "teamInfo": {"team": teams},
        "scoreFlow": {"score": flow},
    }
    return json.dumps({"matchStats": stats}).encode()


def match_centre(match_s=4800, match_id=20251110110, home="Storm"):
    past = [each for each in SCORES if each[0] <= match_s]
    state = "FirstHalf" if match_s <= 2400 else "SecondHalf" if match_s < 4800 else "FullTime"
    match = {
        "matchId": str(match_id),
        "startTime": "2025-05-01T09:00:00Z",
        "matchState": state if match_s else "Upcoming",
        "gameSeconds": match_s,
        "timeline": [
            {"type": _NRL_TYPES.get(name, "Goal"), "title": name.title(), "gameSeconds": at_s}
            | {"teamId": 1 + (side == "away")}
            for at_s, side, name, _ in past
        ],
    }
    for number, (side, name) in enumerate((("home", home), ("away", "Eels")), 1):
        score = sum(points for _, by, _, points in past if by == side)
        match[f"{side}Team"] = {"teamId": number, "nickName": name, "score": score}
    return json.dumps(match).encode()


def rugby_site():
    """Both vendors. Each match moves on with each request, through errors and stale copies."""
    turns = [0, 0, 120, 330, "error", 400, 330, "cut", 2400, 2750, 3600, 4750, 4800]
    matches = {
        "/draw/a/data": match_centre,
        "/draw/b/data": partial(match_centre, match_id=20251110120, home="Raiders"),
        "/12345/123450101.json": champion_data,
    }
    draw = [{"type": "Bye"}, *({"matchCentreUrl": f"/draw/{name}/"} for name in "abc")]
    fixture = [{"matchId": 123450101, "roundNumber": 1, "matchStatus": "playing"}]
    listings = {
        "/draw/data": {"fixtures": draw},
        "/12345/fixture.json": {"fixture": {"match": fixture}},
    }
    asked = Counter()

    async def answer(request):
        path = request.path
        if path.startswith("/draw") and not request.cookies:
            return web.Response(
                status=302, headers={"Location": "/login", "Set-Cookie": "seen=1; Path=/"}
            )
        if path not in matches:
            return web.json_response(listings.get(path), status=200 if path in listings else 404)
        turn = turns[min(asked[path], len(turns) - 1)]
        asked[path] += 1
        if turn == "error":
            return web.Response(status=503)
        return web.Response(body=matches[path]()[:99] if turn == "cut" else matches[path](turn))

    return answer
