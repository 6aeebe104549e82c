"""Reads cfbfastR's college play-by-play.

Its scores are those after each play, with the try folded into its touchdown. They and the clock
come from ESPN's college feed, and are often stale.
"""

import re
from collections import Counter
from functools import partial
from typing import Any

import msgspec
import polars as pl

from engine.events import MARKER_KINDS, GameInfo, PlayKind, Side, opponent
from engine.rules import TIMEOUTS_PER_HALF
from engine.wire import GameKey
from replay.cells import ColumnType
from replay.files import InputError, Report
from replay.game_table import GameTable, usual_value
from replay.history import past_game
from replay.rows import Row, Scores
from replay.tables import Table
from streams.documents import GameDocument
from streams.espn.clock import GameClock, Timed
from streams.game_dates import first_date, possible_week

_REQUIRED: dict[str, ColumnType] = {
    **dict.fromkeys(("game_id", "home", "away", "pos_team", "play_type"), str),
    **dict.fromkeys(("game_play_number", "period", "clock_minutes", "clock_seconds"), int),
    **dict.fromkeys(("down", "distance", "yards_to_goal"), int),
    **dict.fromkeys(("pos_team_score", "def_pos_team_score"), int),
}
_OPTIONAL: dict[str, ColumnType] = {
    **dict.fromkeys(("play_text", "season_type", "start_date"), str),
    **dict.fromkeys(("year", "season", "week", "drive_id", "yards_gained"), int),
    **dict.fromkeys(("pos_team_timeouts_rem_before", "def_pos_team_timeouts_rem_before"), int),
    **dict.fromkeys(("scoring", "neutral_site"), bool),
}
# The first that matches `play_type` wins.
_KINDS: list[tuple[re.Pattern[str], PlayKind]] = [
    (re.compile("^end "), "period_end"),
    (re.compile("^timeout"), "timeout"),
    (re.compile("^kickoff"), "kickoff"),
    (re.compile("^penalty"), "penalty"),
    (re.compile("punt"), "punt"),
    (re.compile("field goal"), "field_goal"),
    (re.compile("pass|sack|interception"), "pass"),
    (re.compile("rush"), "run"),
]
_NO_PLAY = re.compile("placeholder|coin toss|extra point|two point|2pt")
_TURNOVER = re.compile(r"interception|\(opponent\)|team fumble recovery")
_DEFENCE_SCORES = re.compile(r"interception|\(opponent\)|fumble return|punt|field goal|safety")
_KICKED_TRY = re.compile(r"kick\)", re.IGNORECASE)
# What one row can add: to one side, then to the other, whose two are a returned try.
_POSSIBLE_POINTS = {(2, 0), (3, 0), (6, 0), (7, 0), (8, 0), (6, 2)}
# A larger leap is a wrong score, not a run of missing rows.
_MOST_MISSED_POINTS = 24


def is_cfbfastr(table: Table) -> bool:
    names = {"pos_team", "pos_team_score", "def_pos_team_score", "game_play_number", "id_play"}
    return len(names & table.columns.keys()) > 1


class CollegePlayByPlay(GameTable[GameDocument]):
    LEAGUE = "cfb"

    def __init__(self, table: Table, report: Report) -> None:
        table.require(_REQUIRED, "cfbfastR play-by-play")
        if "season" not in table.columns:
            table.require(["year"], "cfbfastR play-by-play")
        frame = table.select(_REQUIRED | _OPTIONAL, report)
        placed = pl.col("game_id").is_not_null() & pl.col("game_play_number").is_not_null()
        for (row,) in frame.filter(~placed).select("row").head(3).rows():
            report(f"{table.path}, row {row} is left out: it has no game_id or game_play_number")
        frame = frame.filter(placed).with_columns(
            pl.col("play_type", "season_type").str.to_lowercase()
        )
        # Fouls, timeouts and period ends share the number of the snap before them.
        same_play = ["game_id", "game_play_number", "play_type", "play_text", "down", "distance"]
        frame = frame.drop_nulls("play_type").unique(same_play, keep="last", maintain_order=True)
        frame = frame.with_columns(order=_place_in_game())
        super().__init__(table.path, frame, report)

    def _read(self, key: GameKey, records: list[Any], report: Report) -> GameDocument:
        info = _game_info(records)
        repeats = Counter[int]()
        pairs: list[tuple[Row, Any]] = []
        for record in records:
            number = record.game_play_number
            if row := _row(record, repeats[number], len(pairs), info, report):
                repeats[number] += 1
                pairs.append((row, record))
        snaps = [pair for pair in pairs if pair[0].kind not in MARKER_KINDS]
        if len(snaps) > 20 and not any(row.kind == "kickoff" for row, _ in snaps):
            raise InputError(
                "it has no kickoffs, as in a file filtered to runs and passes. "
                "Gainline needs every row: kicks and penalties too"
            )
        scores = _settle_scores(snaps, info)
        rows = [row for row, _ in pairs]
        _set_clocks(pairs)
        _doubt_unlisted_timeouts(rows)
        # The score on an ending's own row leaves out the last play's points.
        ended = bool(pairs) and pairs[-1][1].play_type == "end of game" and scores[0] != scores[1]
        return past_game(key, info, rows, scores if ended else None, report, most_gaps=len(rows))


def _game_info(records: list[Any]) -> GameInfo:
    usual = partial(usual_value, records)

    fields = {
        "revision": 0,
        "home_team": usual("home"),
        "away_team": usual("away"),
        "season": usual("season") or usual("year"),
        "postseason": usual("season_type") == "postseason",
        "neutral_site": bool(usual("neutral_site")),
        "date": first_date(usual("start_date")),
        "week": possible_week(usual("week")),
    }
    return msgspec.convert(fields, GameInfo)


def _row(record: Any, repeat: int, order: int, info: GameInfo, report: Report) -> Row | None:
    kind = _kind(record)
    if kind is None:
        return None
    number = record.game_play_number
    row = Row(
        id=f"{number}-{repeat}" if repeat else str(number),
        order=order,
        kind=kind,
        period=record.period,
        text=record.play_text and record.play_text[:2000],
    )
    if kind == "period_end":
        return row
    side = _side(record.pos_team, info)
    if side is None:
        report(f"play {row.id} is left out: pos_team {record.pos_team!r} is neither side")
        return None
    left = [record.pos_team_timeouts_rem_before, record.def_pos_team_timeouts_rem_before]
    if side == "away":
        left.reverse()
    if kind == "timeout":
        caller = _side((row.text or "")[len("Timeout ") :].split(", clock")[0], info)
        if caller and None not in left:
            left[caller == "away"] -= 1
    row.home_timeouts, row.away_timeouts = (
        count if count is not None and 0 <= count <= TIMEOUTS_PER_HALF else None for count in left
    )
    if kind == "timeout":
        return row
    spot = record.yards_to_goal
    row.yards_to_goal = spot if spot and 0 < spot < 100 else None
    row.turnover = bool(_TURNOVER.search(record.play_type))
    if kind == "kickoff":
        # `pos_team` receives, though the spot is the kickers'.
        row.phase, row.possession = "kickoff", opponent(side)
        return row
    row.phase, row.possession, row.down = "scrimmage", side, record.down or None
    # Nought stands for goal to go.
    row.distance = row.yards_to_goal if record.distance == 0 else record.distance
    if kind in ("run", "pass", "kneel", "spike"):
        # After a turnover, the yards are the return's.
        row.yards = None if row.turnover or record.play_type == "safety" else record.yards_gained
        row.clock_stopped = record.play_type == "pass incompletion" or None
    return row


def _kind(record: Any) -> PlayKind | None:
    label, text = record.play_type, (record.play_text or "").lower()
    if _NO_PLAY.search(label):
        return None
    kind = next((kind for pattern, kind in _KINDS if pattern.search(label)), None)
    if kind == "penalty" and not record.down:
        # A foul on a try or a kickoff. Neither the try's score nor the kick's side can be told.
        return None
    if kind == "run" and re.search(r"\bkneel|takes a knee", text):
        return "kneel"
    if kind:
        return kind
    if re.search(r"\bpunt\b", text):
        return "punt"
    if re.search(r"\b(pass|sacked)\b", text):
        return "pass"
    return "run" if re.search(r"\b(run|rush)\b", text) else "other"


def _side(name: str | None, info: GameInfo) -> Side | None:
    sides: dict[str, Side] = {info.home_team.lower(): "home", info.away_team.lower(): "away"}
    return sides.get((name or "").lower())


def _set_clocks(pairs: list[tuple[Row, Any]]) -> None:
    """The clock is ESPN's, with ESPN's habits."""
    clock = GameClock(college=True, overtime_s=0)
    for row, record in pairs:
        minutes, seconds = record.clock_minutes, record.clock_seconds
        stated_s = None if None in (minutes, seconds) else 60 * minutes + seconds
        stops = bool(row.clock_stopped or row.turnover) or row.kind in ("punt", "field_goal")
        side, yards, scored = row.possession, record.yards_gained, any(row.points)
        row.clock_s = clock.at_snap(
            Timed(row.period or 0, stated_s, row.kind, side, yards, scored, stops)
        )


def _doubt_unlisted_timeouts(rows: list[Row]) -> None:
    """cfbfastR counts the feed's timeout rows, so where a feed lists none it shows three each."""
    for row in rows:
        counts = {row.home_timeouts, row.away_timeouts}
        if row.kind == "timeout" or counts - {TIMEOUTS_PER_HALF, None}:
            return
        row.home_timeouts = row.away_timeouts = None


def _place_in_game() -> pl.Expr:
    """`game_play_number` follows a clock that is often stale, so a play's drive counts first."""
    label, drive = pl.col("play_type"), ["game_id", "period", "drive_id"]
    is_kickoff = label.str.starts_with("kickoff")
    standing = pl.concat_str("pos_team", "pos_team_score", "def_pos_team_score", separator=" ")
    first_snap = standing.sort_by("game_play_number").first().over(drive)
    place = pl.struct(
        "period",
        ends=label.str.starts_with("end "),
        drive=pl.when(pl.col("drive_id").is_not_null().all().over("game_id")).then("drive_id"),
        later=~(is_kickoff & (standing == first_snap) & pl.col("drive_id").is_not_null()).fill_null(
            False
        ),
        number="game_play_number",
        row="row",
    )
    return place.rank("ordinal")


def _settle_scores(snaps: list[tuple[Row, Any]], info: GameInfo) -> Scores:
    """Gives each row the score at its snap and its points. Returns the last score.

    A score that the row's own play does not explain is believed only if the next row bears it out,
    and never takes back points that a play did explain.
    """
    stated = [_stated_scores(record, info) for _, record in snaps]
    scores = explained = (0, 0)
    for (row, record), after, following in zip(snaps, stated, [*stated[1:], None], strict=False):
        points = labelled = _points(row, record, info)
        gained = _minus(after, scores) if after else None
        if gained and any(points) and _is_possible(gained, points):
            points = gained
        elif after and gained and following == after:
            before = _minus(after, points)
            if min(_minus(before, explained)) >= 0 and max(gained) <= _MOST_MISSED_POINTS:
                row.follows_gap, scores = before != scores, before
        row.scores, row.points = scores, points
        row.includes_try = max(points) >= 6
        scores = _plus(scores, points)
        explained = _plus(explained, (min(points[0], labelled[0]), min(points[1], labelled[1])))
    return scores


def _stated_scores(record: Any, info: GameInfo) -> Scores | None:
    own, other = record.pos_team_score, record.def_pos_team_score
    if own is None or other is None:
        return None
    return (own, other) if _side(record.pos_team, info) == "home" else (other, own)


def _points(row: Row, record: Any, info: GameInfo) -> Scores:
    """What the row's label and text say was scored."""
    label, side = record.play_type, _side(record.pos_team, info)
    if label == "field goal good":
        return (3, 0) if side == "home" else (0, 3)
    if "safety" in label:
        points = 2
    elif "touchdown" in label or record.scoring:
        points = 6 + bool(_KICKED_TRY.search(row.text or ""))
    else:
        return 0, 0
    by_defence = bool(_DEFENCE_SCORES.search(label)) != ("team fumble recovery" in label)
    return (points, 0) if (side == "home") != by_defence else (0, points)


def _is_possible(gained: Scores, labelled: Scores) -> bool:
    """The label may have the wrong side, or lack the try, but not the wrong kind of score."""
    same_kind = max(gained) == max(labelled) or min(max(gained), max(labelled)) >= 6
    return same_kind and (max(gained), min(gained)) in _POSSIBLE_POINTS


def _minus(scores: Scores, other: Scores) -> Scores:
    return scores[0] - other[0], scores[1] - other[1]


def _plus(scores: Scores, other: Scores) -> Scores:
    return scores[0] + other[0], scores[1] + other[1]
