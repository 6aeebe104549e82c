"""The columns of a table of rugby league plays. One that football has too keeps its name."""

from collections.abc import Collection, Iterable, Mapping
from functools import reduce
from typing import Any

import polars as pl

from models.rugby.scenes import CHOICES

_Column = tuple[str, str, type]


def _columns(signal: str, prefix: str, kind: type, *fields: str) -> dict[str, _Column]:
    return {prefix + field.replace(".", "_"): (signal, field, kind) for field in fields}


_SIDES = ("home", "away")
_RATINGS = ("rating", "offence_rating", "defence_rating")
# By name: the signal, the path to its field, and the type.
COLUMNS: dict[str, _Column] = {
    **_columns("state", "", int, "period"),
    **_columns("state", "", float, "clock_s"),
    **_columns("state", "", str, "kind", "team", "home_team", "away_team", "phase", "possession"),
    **_columns("state", "", int, "home_score", "away_score", "set", "tackle"),
    **_columns("state", "", float, "x", "y", "metres"),
    **_columns("state", "", int, "home_players_off", "away_players_off"),
    **_columns("state", "", str, "text"),
    **_columns("state", "", bool, "back_to_back", "golden_point", "simulated", "in_sample"),
    **_columns("win_probability", "wp_", float, "home", "away", "tie", "added"),
    **_columns("win_probability", "wp_", float, "before.home", "before.away", "before.tie"),
    **_columns("win_probability", "wp_", str, "ball_trained_on"),
    **_columns("scoreline", "margin_", float, "mean"),
    **_columns("scoreline", "margin_", int, "q10", "q50", "q90"),
    **_columns("scoreline", "", float, "home_expected", "away_expected"),
    **_columns("scoreline", "", bool, "effectively_over"),
    "ex_try_set": ("ex_try_set", "value", float),
    **_columns("ex_try_set", "ex_try_set_", str, "team", "trained_on"),
    **_columns("ex_try_set", "ex_try_set_", float, "next_play"),
    **_columns("ex_try_set", "", float, "expected_points", "points_added"),
    **_columns("ex_try_set", "", str, "points_added_by"),
    **_columns("momentum", "momentum_", float, "set", "match"),
    **_columns("gain", "gain_", float, "mean", "loss", "last_percentile"),
    **_columns("gain", "gain_", int, "q10", "q25", "q50", "q75", "q90"),
    **_columns("gain", "gain_", bool, "big_play"),
    **_columns(
        "form",
        "",
        float,
        *(
            f"{side}.{name}"
            for side in _SIDES
            for name in (*_RATINGS, "value_over_average", "defence_over_average")
        ),
    ),
    **_columns("decision", "decision_", str, "advice", "edge_unit", "trained_on"),
    **_columns("decision", "decision_", float, "edge"),
    **{
        f"decision_{choice}_{name}": ("decision", f"options.{choice}.{name}", float)
        for choice in CHOICES
        for name in ("chance", "expected_points")
    },
}


def rugby_frame(
    game: tuple[str, str], plays: Collection[tuple[str, Mapping[str, Any]]]
) -> pl.DataFrame:
    ids = pl.DataFrame(
        [(*game, play) for play, _ in plays],
        dict.fromkeys(("league", "game", "play"), str),
        orient="row",
    )
    return ids.hstack(signal_frame([signals for _, signals in plays], COLUMNS))


def signal_frame(plays: Collection[Mapping[str, Any]], names: Iterable[str]) -> pl.DataFrame:
    def column(name: str) -> pl.Series:
        signal, path, kind = COLUMNS[name]
        values = reduce(_inside, path.split("."), [signals.get(signal) for signals in plays])
        return pl.Series(name, values, pl.Schema({name: kind})[name], strict=False)

    return pl.DataFrame(list(map(column, names)))


def _inside(values: list[Any], name: str) -> list[Any]:
    return [v.get(name) if isinstance(v, dict) else getattr(v, name, None) for v in values]
