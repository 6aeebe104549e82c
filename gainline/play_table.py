"""Updates gathered into one row a play, with every correction applied."""

from collections.abc import Iterable, Iterator, Mapping
from operator import attrgetter
from typing import Any

import polars as pl

from engine.updates import Alert, ReturnRisk, SideForm, Update
from gainline.rugby.columns import rugby_frame

_TEXT, _WHOLE, _NUMBER, _TRUTH = pl.String(), pl.Int64(), pl.Float64(), pl.Boolean()
_QUANTILES = {name: (name, _WHOLE) for name in ("q10", "q25", "q50", "q75", "q90")}


def _same(kind: pl.DataType, *names: str) -> dict[str, tuple[str, pl.DataType]]:
    return {name: (name, kind) for name in names}


def _prefixed(prefix: str, columns: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}_{name}": source for name, source in columns.items()}


# A punt that is taken again has both a tracked `return_risk` and a forecast of the next one.
_NEXT_PUNT = "next_punt"
_PUNT_COLUMNS = _same(_NUMBER, "zero_or_loss", "turnover", "landing_yard_line") | _QUANTILES

# By signal: each column's name, and the field and type that it comes from.
_COLUMNS: dict[str, dict[str, tuple[str, pl.DataType]]] = {
    "state": {
        **_same(_WHOLE, "period"),
        **_same(_NUMBER, "clock_s"),
        **_same(_TEXT, "kind", "home_team", "away_team", "phase", "possession"),
        **_same(_WHOLE, "yards", "home_score", "away_score", "down", "distance", "yards_to_goal"),
        **_same(_WHOLE, "home_timeouts", "away_timeouts"),
        **_same(_TEXT, "text"),
        **_same(_TRUTH, "in_sample"),
    },
    "win_probability": _prefixed(
        "wp",
        _same(_NUMBER, "home", "away", "tie", "added")
        | {f"before_{side}": (f"before.{side}", _NUMBER) for side in ("home", "away", "tie")},
    ),
    "scoreline": {
        **_prefixed("margin", _same(_NUMBER, "mean") | _same(_WHOLE, "q10", "q50", "q90")),
        **_same(_NUMBER, "home_expected", "away_expected"),
    },
    "ex_try_set": {
        "ex_try_set": ("value", _NUMBER),
        **_prefixed("ex_try_set", _same(_TEXT, "team") | _same(_NUMBER, "next_play")),
        **_same(_NUMBER, "expected_points", "points_added"),
        **_same(_TEXT, "points_added_by"),
    },
    "momentum": _prefixed("momentum", _same(_NUMBER, "set", "match")),
    "gain": _prefixed(
        "gain", _same(_NUMBER, "mean", "loss", "first_down", "last_percentile") | _QUANTILES
    ),
    "run_forecast": _prefixed(
        "run",
        _same(_NUMBER, "mean", "loss", "first_down", "ten_or_more", "touchdown")
        | _QUANTILES
        | _same(_NUMBER, "last_percentile"),
    ),
    "form": {
        f"{side}_{name}": (f"{side}.{name}", _WHOLE if name == "points_off_turnovers" else _NUMBER)
        for side in ("home", "away")
        for name in SideForm.__struct_fields__
    },
    "decision": _prefixed(
        "decision",
        _same(_TEXT, "advice") | _same(_NUMBER, "edge", "go_edge") | _same(_WHOLE, "go_within"),
    ),
    "return_risk": _prefixed(
        "return_risk",
        _PUNT_COLUMNS | _same(_TEXT, "advice") | _same(_TRUTH, "simulated"),
    ),
    _NEXT_PUNT: _prefixed(_NEXT_PUNT, _PUNT_COLUMNS),
}
_READERS = {
    signal: attrgetter(*(field for field, _ in columns.values()))
    for signal, columns in _COLUMNS.items()
}
_ABSENT = {signal: (None,) * len(columns) for signal, columns in _COLUMNS.items()}
_SCHEMA = dict.fromkeys(("league", "game", "play"), _TEXT) | {
    name: kind for columns in _COLUMNS.values() for name, (_, kind) in columns.items()
}

Signals = dict[str, Any]


class Plays:
    """Each play's final value of each signal, by game."""

    def __init__(self) -> None:
        self.games: dict[tuple[str, str], dict[str | None, Signals]] = {}
        self._runs: dict[tuple[str, str], str] = {}

    def add(self, updates: Iterable[Update]) -> None:
        for update in updates:
            if isinstance(update, Alert):
                continue
            game = update.league, update.game
            if self._runs.get(game) != update.run:
                self._runs[game], self.games[game] = update.run, {}
            plays = self.games[game]
            is_forecast = isinstance(update, ReturnRisk) and update.frame is None
            name = _NEXT_PUNT if is_forecast else update.signal
            if not update.deleted:
                plays.setdefault(update.play, {})[name] = update
            elif is_forecast:
                plays.get(update.play, {}).pop(name, None)
            else:
                plays.pop(update.play, None)

    def in_order(self, game: tuple[str, str]) -> list[tuple[str, Signals]]:
        def position(item: tuple[str, Signals]) -> tuple[bool, float, str]:
            state = item[1].get("state")
            return (False, state.order, item[0]) if state else (True, 0, "")

        plays = [(play, signals) for play, signals in self.games[game].items() if play is not None]
        return sorted(plays, key=position)


def signal_values(signals: Mapping[str, Update], names: Iterable[str]) -> Iterator[Any]:
    for name in names:
        yield from _READERS[name](signals[name]) if name in signals else _ABSENT[name]


def play_frame(plays: Plays) -> pl.DataFrame:
    frames = [
        rugby_frame(game, plays.in_order(game))
        if game[0] == "nrl"
        else pl.DataFrame(
            [(*game, play, *signal_values(each, _COLUMNS)) for play, each in plays.in_order(game)],
            schema=_SCHEMA,
            orient="row",
        )
        for game in plays.games
    ]
    return pl.concat(frames, how="diagonal") if frames else pl.DataFrame(schema=_SCHEMA)


def signal_schema(names: Iterable[str]) -> dict[str, pl.DataType]:
    return {column: kind for name in names for column, (_, kind) in _COLUMNS[name].items()}
