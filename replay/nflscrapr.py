"""Reads both layouts of nflscrapR, nflverse's forerunner, by restating them in nflverse's terms."""

from typing import Any

import polars as pl

from engine.events import GameStatus
from engine.rules import PERIOD_S, REGULATION_PERIODS
from engine.wire import GameKey
from replay.cells import ColumnType
from replay.files import Report
from replay.nflverse import OPTIONAL, REQUIRED, PlayByPlay, is_play_by_play
from replay.tables import Table
from streams.documents import GameDocument

_OLDER_REQUIRED: dict[str, ColumnType] = {
    **dict.fromkeys(("gameid", "hometeam", "awayteam", "posteam", "playtype", "desc", "time"), str),
    **dict.fromkeys(("qtr", "down", "ydstogo", "yrdline100", "posteamscore", "defteamscore"), int),
}
_OLDER_OPTIONAL: dict[str, ColumnType] = {
    **dict.fromkeys(("fieldgoalresult", "expointresult", "twopointconv", "passoutcome"), str),
    **dict.fromkeys(("play_id", "timesecs", "yards_gained"), int),
    **dict.fromkeys(("hometimeouts_remaining_pre", "awaytimeouts_remaining_pre"), int),
    **dict.fromkeys(("hometimeouts_remaining_post", "awaytimeouts_remaining_post"), int),
    **dict.fromkeys(("touchdown", "safety", "interceptionthrown"), bool),
    **dict.fromkeys(("recfumbteam", "defensiveteam"), str),
}
_RENAMED = {
    **{"gameid": "game_id", "hometeam": "home_team", "awayteam": "away_team"},
    **{"yrdline100": "yardline_100", "posteamscore": "posteam_score"},
    **{"defteamscore": "defteam_score", "interceptionthrown": "interception"},
    **{"fieldgoalresult": "field_goal_result", "twopointconv": "two_point_conv_result"},
}
_PLAY_TYPES = {
    **{"run": "run", "pass": "pass", "sack": "pass", "qb kneel": "qb_kneel", "spike": "qb_spike"},
    **{"punt": "punt", "field goal": "field_goal", "kickoff": "kickoff"},
    **{"extra point": "extra_point", "no play": "no_play"},
}
_TOTALS: dict[str, ColumnType] = {"total_home_score": int, "total_away_score": int}
# A game's id is its date and two more digits.
_GAME_ID = r"^\d{10}$"
# In the seasons that nflscrapR covers, 2009 to 2019, as month and day.
_FIRST_PLAYOFF_DAY, _FIRST_DAY_OF_A_SEASON = "0104", "0701"
_TIMEOUT = r"(?i)^timeout #\d"
_NOTE = r"(?i)^(two-minute warning|\*+ ?play under review|the game has)"
_OPENS_WITH_A_FOUL = r"(?i)^(\([^)]*\) *)*penalty on"
_TYPES = {str: pl.String(), int: pl.Int64(), float: pl.Float64(), bool: pl.Boolean()}


def is_nflscrapr(table: Table) -> bool:
    if _is_older(table):
        return True
    if not is_play_by_play(table) or "game_id" not in table.columns:
        return False
    ids = table.select({"game_id": str}, lambda problem: None)["game_id"]
    return ids.str.contains(_GAME_ID).sum() > ids.len() / 2


def _is_older(table: Table) -> bool:
    """Its other names are nflverse's without the underscores."""
    own = {"yrdline100", "timesecs", "defensiveteam"}
    return bool(own & table.spelling(own).columns.keys()) or "posteamscore" in table.columns


class ScrapedPlayByPlay(PlayByPlay):
    def _select(self, table: Table, report: Report) -> pl.DataFrame:
        if _is_older(table):
            table = table.spelling(_OLDER_REQUIRED | _OLDER_OPTIONAL)
            table.require(_OLDER_REQUIRED, "nflscrapR play-by-play")
            frame = _restated(table.select(_OLDER_REQUIRED | _OLDER_OPTIONAL, report))
        else:
            table.require(REQUIRED, "nflscrapR play-by-play")
            frame = table.select(REQUIRED | OPTIONAL | _TOTALS, report).with_columns(
                # The running totals are the final score on the one row that reads these.
                home_score=pl.coalesce("home_score", "total_home_score"),
                away_score=pl.coalesce("away_score", "total_away_score"),
            )
        game, text = pl.col("game_id"), pl.col("desc")
        year, day = game.str.slice(0, 4).cast(pl.Int64, strict=False), game.str.slice(4, 4)
        after_new_year = day < _FIRST_DAY_OF_A_SEASON
        playoff = after_new_year & (day >= _FIRST_PLAYOFF_DAY)
        return frame.filter(text.str.contains(_NOTE).ne_missing(True)).with_columns(
            old_game_id=game,
            season=pl.coalesce("season", year - after_new_year.cast(pl.Int64)),
            season_type=pl.coalesce("season_type", pl.when(playoff).then(pl.lit("post"))),
            # Unlike nflverse's, a timeout's row can name a side with the ball.
            play_type_nfl=pl.when(text.str.contains(_TIMEOUT))
            .then(pl.lit("timeout"))
            .otherwise("play_type_nfl"),
        )

    def _read(self, key: GameKey, records: list[Any], report: Report) -> GameDocument:
        game = super()._read(key, records, report)
        ended = any((record.desc or "").upper() == "END GAME" for record in records)
        if ended and not game.status and game.plays and (last := game.plays[-1].after):
            game.status = GameStatus(
                revision=0, status="final", home_score=last.home_score, away_score=last.away_score
            )
        return game


def _restated(older: pl.DataFrame) -> pl.DataFrame:
    kind, own = pl.col("playtype").str.to_lowercase(), pl.col("posteam")
    is_try = pl.col("two_point_conv_result").is_not_null()
    # Whatever nflscrapR cannot classify, it calls a run.
    only_a_foul = (kind == "run") & pl.col("desc").str.contains(_OPENS_WITH_A_FOUL)
    kind = pl.when(only_a_foul).then(pl.lit("no play")).otherwise(kind)
    is_note = (kind == "run") & pl.col("down").is_null() & ~is_try
    fumble_lost = (pl.col("recfumbteam").str.to_uppercase() != own.str.to_uppercase()).fill_null(
        False
    )
    kicked_away = kind.is_in(["punt", "field goal"])
    # The receivers of a kick have the ball, unless the side that snapped it recovers their fumble.
    other_scores = (
        pl.when(kicked_away)
        .then(fumble_lost | pl.col("recfumbteam").is_null())
        .otherwise(fumble_lost | pl.col("interception").fill_null(False))
    )
    frame = older.rename(_RENAMED).with_columns(
        play_id=pl.when(pl.col("play_id").is_not_null().any())
        .then("play_id")
        .otherwise(pl.int_range(1, pl.len() + 1).over("game_id")),
        play_type=pl.when(~is_note).then(kind.replace_strict(_PLAY_TYPES, default=None)),
        play_type_nfl=pl.when(kind.is_in(["quarter end", "half end"])).then(pl.lit("end_quarter")),
        desc=pl.when(kind == "end of game").then(pl.lit("END GAME")).otherwise("desc"),
        quarter_seconds_remaining=_clock_s(),
        home_timeouts_remaining=_timeouts_left("home"),
        away_timeouts_remaining=_timeouts_left("away"),
        td_team=pl.when(pl.col("touchdown") & (kind != "no play")).then(
            pl.when(other_scores).then("defensiveteam").otherwise(own)
        ),
        field_goal_result=pl.col("field_goal_result").str.to_lowercase().replace("good", "made"),
        extra_point_result=pl.col("expointresult").str.to_lowercase().replace("made", "good"),
        two_point_attempt=is_try,
        fumble_lost=fumble_lost,
        incomplete_pass=pl.col("passoutcome").str.to_lowercase().eq_missing("incomplete pass")
        & pl.col("interception").ne_missing(True),
    )
    return frame.select(
        "row",
        *(
            pl.col(name) if name in frame.columns else pl.lit(None, _TYPES[wanted]).alias(name)
            for name, wanted in (REQUIRED | OPTIONAL).items()
        ),
    )


def _clock_s() -> pl.Expr:
    """`TimeSecs` first, since a spreadsheet respells a time such as 14:55."""
    periods_left = REGULATION_PERIODS - pl.col("qtr")
    counted_s = pl.when(periods_left >= 0).then(pl.col("timesecs") - periods_left * PERIOD_S)
    minutes, seconds = (
        pl.col("time").str.extract(r"^(\d\d?):(\d\d)(?::00)?$", group).cast(pl.Int64)
        for group in (1, 2)
    )
    return pl.coalesce(counted_s, minutes * 60 + seconds).cast(pl.Int64)


def _timeouts_left(side: str) -> pl.Expr:
    before, after = (f"{side}timeouts_remaining_{moment}" for moment in ("pre", "post"))
    return pl.when(pl.col("desc").str.contains(_TIMEOUT)).then(after).otherwise(before)
