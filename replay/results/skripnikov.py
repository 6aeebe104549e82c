"""The complementary paper's own tables of college games, which have a row for each side."""

import re

import polars as pl

from models.ratings.statistics import TURNOVER_RATE
from replay.cells import ColumnType
from replay.files import InputError, Report
from replay.results.dates import days_of
from replay.results.layout import SIDES, turned
from replay.results.names import identified
from replay.tables import Table

_COLUMN_OF = {
    "points": "Off_w_ST.Pts",
    "yards": "Off_w_ST.Yds",
    "touchdowns": "Off_w_ST.TD",
    "points_margin": "Off_w_ST.Minus.Def_w_ST.Points.Margin",
    "yards_margin": "Off_w_ST.Minus.Def_w_ST.Yds.Margin",
    "touchdowns_margin": "Off_w_ST.Minus.Def_w_ST.TD.Margin",
    "defensive_points": "Def_w_ST.Pts",
    "score": "Off.Points.Team",
    "completion_percent": "Off.Pct",
    "first_downs_per_play": "Off.X1stDowns.Avg",
    "third_down_percent": "Off.X3rdDown..Conversion..",
    "yards_per_play": "Off.Tot.Avg",
    "blocked_kick_rate": "Def.KicksPunts.Blocked.Pct",
    "tackles_per_play": "Def.Tackles.Tot.Avg",
    "tackles_for_loss_per_play": "Def.Tackles.Loss.Avg",
    "hurries_per_pass": "Def.QB.Hurries.To.Pass.Att.Ratio",
    "sacks_per_pass": "Def.Tackles.Sk.To.Pass.Att.Ratio",
    "passes_defended_per_pass": "Def.Int.PD.Avg",
    "forced_fumbles_per_play": "Def.Fumbles.FF.Avg",
    "punts_per_possession": "Off_w_ST.Punt.Sfty.PossPct",
    TURNOVER_RATE: "Off_w_ST.Tot.TO.NonScoring.PossPct",
    "points_per_possession": "Off_w_ST.Pts.PerPos",
    "defensive_touchdowns_per_possession": "Def_w_ST.TD.PossPct",
    "first_downs": "Off.Tot",
    "completions": "Off.Cmp",
    "incompletions": "Off.Incmp",
    "pass_yards": "Off.Pass.Yds",
    "yards_per_pass": "Off.Pass.Avg",
    "rushes": "Off.Rush.Att",
    "rush_yards": "Off.Rush.Yds",
    "yards_per_rush": "Off.Rush.Avg",
    "field_goals": "Off.FGM",
    "missed_field_goals": "Off.FGF",
    "missed_extra_points": "Off.XPF",
    "third_downs_made": "Off.X3rdDown..Conversions",
    "third_downs_failed": "Off.X3rdDown..Failed",
    "fourth_downs_made": "Off.X4thDown..Conversions",
    "fourth_downs_failed": "Off.X4thDown..Failed",
    "red_zone_touchdowns": "Off.RedZone..TD",
    "red_zone_field_goals": "Off.RedZone..FG",
    "punts": "Off.ST.Punting.Punts",
    "return_touchdowns": "Off.ST.Return.TD",
    "return_yards": "Off.ST.Return.Yds",
    "returns": "Off.ST.Return.Ret",
    "safeties": "Def.Sfty",
    "hurries": "Def.QB.Hurries",
    "blocked_kicks": "Def.KicksPunts.Blocked",
    "tackles": "Def.Tackles.Tot",
    "tackles_for_loss": "Def.Tackles.Loss",
    "sacks": "Def.Tackles.Sk",
    "passes_defended": "Def.Int.PD",
    "forced_fumbles": "Def.Fumbles.FF",
    "defensive_touchdowns": "Def_w_ST.TD",
    "defensive_yards": "Def_w_ST.Yds",
    "non_scoring_turnovers": "Off_w_ST.Tot.TO.NonScoring",
}
_ABOUT = ("team", "opponent", "date", "homefield")


def is_skripnikov(table: Table) -> bool:
    return {"team", "opponent", "off_w_st_pts"} <= table.columns.keys()


def read_skripnikov(table: Table, report: Report) -> pl.DataFrame:
    table.require(_ABOUT, "the complementary paper's layout")
    spelt = {_letters(column): column for column in table.columns.values()}
    own = {name: spelt[key] for name, c in _COLUMN_OF.items() if (key := _letters(c)) in spelt}
    types: dict[str, ColumnType] = dict.fromkeys(_ABOUT, str)
    rows = table.with_columns({**table.columns, **own}).select(
        types | dict.fromkeys(_COLUMN_OF, float) | {"season": int},
        # A rate with nothing to divide by is unknown, and no fault of the file.
        lambda problem: None if "is 'inf'" in problem.lower() else report(problem),
    )
    neutral = pl.col("homefield").str.to_uppercase().eq_missing("N")
    own_first = rows.drop_nulls(["team", "opponent"]).rename(
        {"team": "home_name", "opponent": "away_name"}
    )
    days = days_of(own_first["date"], table.path, report)
    named = identified(own_first.with_columns(day=days, neutral=neutral), "cfb", table.path)
    # A row is first read as if its Team were at home, and then turned round if it was not.
    by_name = pl.when("neutral").then(pl.col("home_key") < pl.col("away_key"))
    hosts = by_name.otherwise(pl.col("homefield").ne_missing("@"))
    sides = turned(named.with_columns(hosts=hosts), ~pl.col("hosts")).drop(_ABOUT[2:], "row")
    of_defences, game = _is_of_defences(table), ["day", "home_key", "away_key"]
    home, away = (
        sides.filter((pl.col("hosts") != of_defences) == (side == "home"))
        .unique(game, keep="first", maintain_order=True)
        .rename({name: f"{side}_{name}" for name in _COLUMN_OF})
        for side in SIDES
    )
    away = away.select(*game, *(f"away_{name}" for name in _COLUMN_OF))
    games = home.drop("hosts").join(away, on=game, maintain_order="left")
    if lone := rows.height - 2 * games.height:
        report(f"{table.path}: {lone:,} rows are left out, as repeats or with no other side")
    # The tables of rates have no final score. Its parts miss it in about one game of sixty.
    games = games.with_columns(
        pl.col(f"{side}_points")
        .add(pl.col(f"{other}_defensive_points") + 2 * pl.col(f"{other}_safeties"))
        .alias(f"{side}_summed_score")
        for side, other in (SIDES, SIDES[::-1])
    )
    # The two tables round differently, and the paper reads its features from the defences'.
    return games.with_columns(preferred=pl.lit(of_defences or None, pl.Boolean))


def _letters(column: str) -> str:
    """Closing dots stay: R writes them for a percent sign."""
    return re.sub(r"[\W_]+(?=[^\W_])", "", column.strip().lower())


def _is_of_defences(table: Table) -> bool:
    """Either table is the other with the sides swapped, so only its name can tell."""
    found = set(re.findall(r"(off|def)en[cs]e", table.path.name.lower()))
    if len(found) != 1:
        raise InputError(
            f"{table.path}: put Offense or Defense in its name, to say whether a row is what Team "
            "did or what it allowed"
        )
    return found == {"def"}
