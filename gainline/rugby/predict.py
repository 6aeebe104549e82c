"""`gainline predict` for rugby league: one situation, or each row of a table."""

import sys
from argparse import Namespace
from typing import Any

import polars as pl
from msgspec.structs import asdict

from engine.updates import Update
from engine.wire import encode
from gainline import wording
from gainline.console import Problems
from gainline.rugby import columns, situations
from gainline.rugby import wording as words
from gainline.rugby.situations import RugbySituation
from gainline.situation_table import read_situations, write_forecasts
from models.bundle import Models
from replay.tables import Table

_SIGNALS = ("win_probability", "scoreline", "ex_try_set", "gain", "decision")
# These describe a play that has been run, and a situation has none.
_ABOUT_A_PLAY = ("before", "added", "points_added", "points_added_by", "big_play")
_LEFT_OUT = {"last_metres", "last_percentile", *_ABOUT_A_PLAY, *Update.__struct_fields__}
_OUTPUTS = [
    name
    for name, (signal, path, _) in columns.COLUMNS.items()
    if signal in _SIGNALS and path.split(".")[0] not in _LEFT_OUT
]
# The margin that is the usual line in rugby league: more than two converted tries.
_BIG_MARGIN = 13


def is_asked(options: Namespace) -> bool:
    named = (options.league or "").lower() == "nrl"
    return named or bool(situations.OWN_COLUMNS & situations.typed_fields(options).keys())


def is_rugby_table(table: Table) -> bool:
    if "down" in table.columns or "league" not in table.columns:
        return {"tackle", "x"} <= table.columns.keys()
    leagues = table.select({"league": str}, Problems())["league"].drop_nulls()
    return bool((leagues.str.to_lowercase() == "nrl").any())


def predict_one(options: Namespace, models: Models) -> None:
    situation = situations.typed_situation(options)
    [signals] = situations.signals_at([situation], models)
    if options.json:
        print(encode(_as_json(situation, signals)).decode())
    else:
        _print(signals)


def predict_table(table: Table, options: Namespace, models: Models) -> None:
    usable, given = read_situations(table, situations.COLUMNS, _OUTPUTS, situations.parse_situation)
    frames = []
    for start in range(0, len(usable), situations.ROWS_PER_BATCH):
        some = usable[start : start + situations.ROWS_PER_BATCH]
        signals = list(situations.signals_at(some, models))
        if options.json:
            lines = (encode(_as_json(*each)) + b"\n" for each in zip(some, signals, strict=True))
            sys.stdout.buffer.writelines(lines)
        frames.append(columns.signal_frame(signals, _OUTPUTS))
    write_forecasts(pl.DataFrame([*given, *pl.concat(frames)]), options)


def _as_json(situation: RugbySituation, signals: dict[str, Update]) -> dict[str, Any]:
    return {"situation": asdict(situation)} | {
        name: {key: value for key, value in asdict(signals[name]).items() if key not in _LEFT_OUT}
        for name in _SIGNALS
        if name in signals
    }


def _print(signals: dict[str, Any]) -> None:
    state, chances, line = (signals[name] for name in ("state", *_SIGNALS[:2]))
    home, away, tie = map(wording.percent, (chances.home, chances.away, chances.tie))
    by_home, by_away = (wording.percent(by[_BIG_MARGIN - 1]) for by in (line.home_by, line.away_by))
    print(wording.clock(state), wording.score(state), wording.situation(state), sep=" | ")
    print(f"Win probability  home {home}, away {away}, draw {tie} (prior: {chances.prior})")
    print(f"Scoreline        {wording.scoreline(line)}")
    print(f"By {_BIG_MARGIN} or more    home {by_home}, away {by_away}")
    if "ex_try_set" not in signals:
        return
    chance = signals["ex_try_set"]
    in_set, on_play = wording.percent(chance.value), wording.percent(chance.next_play)
    print(f"exTrySet         {in_set} this set, {on_play} this play")
    print(f"Expected points  {chance.expected_points:+.2f}")
    print(f"Next carry       {words.metres(signals['gain'])}")
    if signals["decision"].text:
        print(f"Decision         {words.advice(signals['decision'])}")
    if chance.trained_on == "simulated":
        print(f"Note: {words.SIMULATED_NOTE}.")
    elif signals["decision"].text and signals["decision"].trained_on == "simulated":
        print("Note: the decision comes from simulated choices.")
