"""Reads NFL GameCenter documents, from which the sample games are made. Keeps no play text."""

import re
from typing import Any

from engine.events import GameInfo, PlayKind, Side
from engine.rules import REGULATION_PERIODS, TIMEOUTS_PER_HALF, half_of, nfl_rules
from engine.wire import GameKey
from replay.files import Report
from replay.history import past_game
from replay.rows import Row
from replay.teams import side_of
from streams.documents import GameDocument

# The league's statistic ids.
_KIND_OF_STATISTIC: dict[int, PlayKind] = {
    **dict.fromkeys((41, 42, 43, 44, 410), "kickoff"),
    **dict.fromkeys((72, 73, 74), "extra_point"),
    **dict.fromkeys((75, 76, 77, 78), "two_point"),
    **dict.fromkeys((69, 70, 71), "field_goal"),
    **dict.fromkeys((2, 29, 32), "punt"),
    **dict.fromkeys((14, 15, 16, 19, 20), "pass"),
    **dict.fromkeys((10, 11), "run"),
}
_YARDS_GAINED = (10, 11, 15, 16, 20)
_TRY_POINTS = {72: 1, 75: 2, 77: 2}
_INCOMPLETE, _INTERCEPTION, _FUMBLE_LOST = 14, 19, 106
_SCORING_POINTS = {"TD": 6, "FG": 3, "SAF": 2}
_TIMEOUT = re.compile(r"Timeout #\d by (\w+)")


def read_gamecenter(
    game_id: str, game: dict[str, Any], info: GameInfo, report: Report
) -> GameDocument:
    plays = [
        (play_id, play)
        for number, drive in game["drives"].items()
        if number.isdecimal()
        for play_id, play in drive["plays"].items()
    ]
    rows: list[Row] = []
    half, timeouts = 0, dict[Side | None, int]()
    for order, (play_id, play) in enumerate(plays, 1):
        if half != half_of(play["qtr"]):
            half, overtime = half_of(play["qtr"]), play["qtr"] > REGULATION_PERIODS
            rules = nfl_rules(info.season, info.postseason)
            allowed = rules.overtime_timeouts if overtime else TIMEOUTS_PER_HALF
            timeouts = {"home": allowed, "away": allowed}
        if called := _TIMEOUT.match(play["desc"]):
            timeouts[side_of(called[1], info.home_team, info.away_team)] -= 1
        if row := _row(play_id, order, play, game["scrsummary"].get(play_id), info):
            row.home_timeouts, row.away_timeouts = timeouts["home"], timeouts["away"]
            rows.append(row)
    final = game["home"]["score"]["T"], game["away"]["score"]["T"]
    if tuple(map(sum, zip(*(row.points for row in rows), strict=True))) != final:
        report(f"{game_id}: the scoring plays do not add up to the final score")
    return past_game(GameKey("nfl", game_id), info, rows, final, report)


def _row(
    play_id: str, order: int, play: dict[str, Any], score: dict[str, Any] | None, info: GameInfo
) -> Row | None:
    row = Row(id=play_id, order=order, kind="timeout", period=play["qtr"])
    if play["time"]:
        minutes, seconds = play["time"].split(":")
        row.clock_s = 60 * int(minutes) + int(seconds)
    if play["desc"].startswith("END QUARTER"):
        row.kind, row.clock_s = "period_end", 0
        return row
    side = side_of(play["posteam"] or None, info.home_team, info.away_team)
    if play["note"] == "TIMEOUT" or not (side and play["yrdln"]):
        return row if play["note"] == "TIMEOUT" else None
    stats = {stat["statId"]: stat for each in play["players"].values() for stat in each}
    row.kind = next((kind for id_, kind in _KIND_OF_STATISTIC.items() if id_ in stats), "penalty")
    if row.kind == "run" and " kneels " in play["desc"]:
        row.kind = "kneel"
    row.phase = "kickoff" if row.kind == "kickoff" else "scrimmage" if play["down"] else "try"
    territory, _, line = play["yrdln"].rpartition(" ")
    in_own_half = side_of(territory or None, info.home_team, info.away_team) == side
    row.possession, row.yards_to_goal = side, 100 - int(line) if in_own_half else int(line)
    if play["down"]:
        row.down, row.distance = play["down"], play["ydstogo"]
    if row.kind in ("run", "pass", "kneel"):
        row.yards = sum(int(stats[id_]["yards"] or 0) for id_ in _YARDS_GAINED if id_ in stats)
        row.clock_stopped = _INCOMPLETE in stats or " ob at " in play["desc"]
    row.turnover = _INTERCEPTION in stats or _FUMBLE_LOST in stats
    scorer: Side | None = side
    points = sum(_TRY_POINTS.get(id_, 0) for id_ in stats)
    if score:
        scorer = side_of(score["team"], info.home_team, info.away_team)
        points = _SCORING_POINTS[score["type"]]
        # The try after a defence's touchdown has no row of its own.
        points += scorer != side and "kick is good" in score["desc"]
    row.points = (points, 0) if scorer == "home" else (0, points)
    return row
