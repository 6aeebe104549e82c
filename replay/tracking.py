"""Big Data Bowl tracking, in the layouts of 2019 (`frame.id`, `ball`) and 2022 (`frameId`,
`football`): one row for each player, and for the ball, at each frame."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter

import polars as pl

from engine.frames import (
    FRAMES_PER_S,
    MAX_FRAME,
    MAX_PLAYERS,
    MAX_SPEED_YD_S,
    MAX_X,
    MAX_Y,
    MIN_X,
    MIN_Y,
    Ball,
    Frame,
    Player,
    Tag,
)
from replay.cells import ColumnType
from replay.files import InputError, Report
from replay.tables import Table
from streams.timestamps import unix_time_s

_LAYOUT = "Big Data Bowl tracking"
_REQUIRED: dict[str, ColumnType] = {
    "gameid": int,
    "playid": int,
    "frameid": int,
    "team": str,
    "x": float,
    "y": float,
}
_OPTIONAL: dict[str, ColumnType] = {
    "nflid": int,
    "s": float,
    "dir": float,
    "event": str,
    "time": str,
}
_TEAMS = {"home": "home", "away": "away", "ball": "ball", "football": "ball"}
_EVENTS_BY_TAG: dict[Tag, tuple[str, ...]] = {
    "snap": ("ball_snap", "snap_direct"),
    "punt": ("punt",),
    "pass": ("pass_forward", "pass_shovel"),
    "arrival": (
        "punt_received",
        "punt_land",
        "punt_downed",
        "punt_muffed",
        "punt_blocked",
        "fair_catch",
        "kick_received",
        "kickoff_land",
        "touchback",
        "out_of_bounds",
        "fumble",
    ),
}
_TAGS = {event: tag for tag, events in _EVENTS_BY_TAG.items() for event in events}
_FRAME_KEY = ["gameid", "playid", "frameid"]
_ROWS_SEARCHED_FOR_A_TIME = 100


@dataclass(frozen=True)
class TrackedPlay:
    id: str
    started_s: float | None
    frame_count: int
    _rows: pl.DataFrame = field(repr=False, compare=False)

    def frames(self) -> list[Frame]:
        tags = self._tags()
        names = ("frameid", "team", "x", "y", "vx", "vy", "nflid")
        rows = zip(*(self._rows[name].to_list() for name in names), strict=True)
        frames = []
        for number, rows_of_frame in groupby(rows, itemgetter(0)):
            ball, players = None, []
            for _, team, x, y, vx, vy, player_id in rows_of_frame:
                if team == "ball":
                    ball = Ball(x, y)
                else:
                    players.append(Player(team, x, y, vx, vy, player_id))
            tag = tags.get(number)
            frames.append(
                Frame(play=self.id, frame=number, ball=ball, players=tuple(players), tag=tag)
            )
        return frames

    def _tags(self) -> dict[int, Tag]:
        """One player's clock can be off, which puts his events on other frames: the many win."""
        votes = Counter(self._rows.select("frameid", "event").drop_nulls().iter_rows())
        most_votes: dict[str, int] = {}
        tags: dict[int, Tag] = {}
        for (number, event), count in votes.most_common():
            if 2 * count > most_votes.setdefault(event, count):
                tags.setdefault(number, _TAGS[event])
        return tags


def is_tracking(table: Table) -> bool:
    """Generous, so that a tracking file with a column missing is told which one."""
    names = _with_joined_names(table).columns.keys()
    return bool(names & {"frameid", "nflid"}) and len(names & {"frameid", "x", "y", "dir"}) >= 2


def read_tracking(
    table: Table, report: Report, games: Collection[str] | None = None
) -> dict[str, list[TrackedPlay]]:
    """Each game's plays in time order, or in the order of their ids if any has no time."""
    table = _with_joined_names(table)
    table.require(_REQUIRED, _LAYOUT)
    rows = table.select(_REQUIRED | _OPTIONAL, report)
    if rows.is_empty():
        raise InputError(f"{table.path} has no rows below its header")
    if games is not None:
        rows = rows.filter(pl.col("gameid").cast(pl.String).is_in(list(games)))
    rows = _in_frame_units(_usable_rows(rows, table, report))

    spans = rows.group_by("gameid", "playid", maintain_order=True).agg(
        pl.len(), pl.col("frameid").n_unique()
    )
    plays_by_game: dict[str, list[TrackedPlay]] = {}
    offset = untimed = 0
    for game, play, row_count, frame_count in spans.iter_rows():
        play_rows = rows.slice(offset, row_count)
        offset += row_count
        started_s = _started_s(play_rows)
        untimed += started_s is None
        plays = plays_by_game.setdefault(str(game), [])
        plays.append(TrackedPlay(str(play), started_s, frame_count, play_rows))
    if untimed and "time" in table.columns:
        report(
            f"{table.path}: {untimed} play(s) have no time written like 2017-09-08 00:41:59, "
            "so their games are put in the order of playId"
        )
    for plays in plays_by_game.values():
        if all(play.started_s is not None for play in plays):
            plays.sort(key=lambda play: play.started_s or 0)
    return plays_by_game


def _with_joined_names(table: Table) -> Table:
    """`frame.id`, `frame_id` and `frameId` are one column."""
    columns = {name.replace("_", ""): spelt for name, spelt in table.columns.items()}
    return replace(table, columns=columns)


def _usable_rows(rows: pl.DataFrame, table: Table, report: Report) -> pl.DataFrame:
    def keep(rows: pl.DataFrame, is_good: pl.Expr, fault: str) -> pl.DataFrame:
        good = rows.select(is_good.fill_null(False)).to_series()
        if good.all():
            return rows
        bad = rows["row"].filter(~good)
        report(f"{table.path}: left out {bad.len()} row(s), from row {bad.min()!s}, {fault}")
        return rows.filter(good)

    team = pl.col("team").str.to_lowercase().replace_strict(_TEAMS, default=None)
    rows = rows.with_columns(team.cast(pl.Enum(["home", "away", "ball"])))
    is_ball = pl.col("team") == "ball"
    if rows.height and rows.filter(~is_ball).is_empty():
        raise InputError(f"{table.path} has no row whose team is home or away, as {_LAYOUT} has")
    rows = keep(rows, pl.col("team").is_not_null(), "whose team is not home, away or football")
    has_key = pl.all_horizontal(pl.col(_FRAME_KEY).is_between(0, MAX_FRAME * 1000))
    rows = keep(
        rows, has_key & (pl.col("frameid") <= MAX_FRAME), "with no usable gameId, playId or frameId"
    )
    is_placed = pl.col("x").is_between(MIN_X, MAX_X) & pl.col("y").is_between(MIN_Y, MAX_Y)
    rows = keep(rows, is_placed, "with no x and y on or near the field")

    # Without an id, only a row at the very same spot can be the same player again.
    spot = pl.when(~is_ball & pl.col("nflid").is_null()).then(pl.col("x", "y"))
    identity = pl.struct(*_FRAME_KEY, "team", pl.when(~is_ball).then("nflid"), spot)
    rows = keep(rows, identity.is_first_distinct(), "that repeat a player or the ball in a frame")
    rows = rows.sort(*_FRAME_KEY, "team", "nflid", "row")
    has_room = is_ball | (pl.int_range(pl.len()).over(_FRAME_KEY) < MAX_PLAYERS)
    return keep(rows, has_room, f"past the limit of {MAX_PLAYERS} players in a frame")


def _in_frame_units(rows: pl.DataFrame) -> pl.DataFrame:
    # `dir` is in degrees, clockwise from the y axis.
    heading = pl.col("dir").radians()
    speed = pl.when(pl.col("s").is_between(0, MAX_SPEED_YD_S)).then("s")
    event = pl.col("event").str.to_lowercase()
    return rows.select(
        *_FRAME_KEY,
        "team",
        "time",
        pl.col("x", "y").round(2),
        pl.col("nflid").cast(pl.String),
        vx=(speed * heading.sin()).round(2),
        vy=(speed * heading.cos()).round(2),
        event=pl.when(event.is_in(list(_TAGS))).then(event),
    )


def _started_s(play_rows: pl.DataFrame) -> float | None:
    first = play_rows.head(_ROWS_SEARCHED_FOR_A_TIME)
    numbers = first["frameid"].to_list()
    for number, text in zip(numbers, first["time"].to_list(), strict=True):
        if (stamp_s := unix_time_s((text or "").upper().replace("/", "-"))) is not None:
            return stamp_s - int(number - numbers[0]) / FRAMES_PER_S
    return None
