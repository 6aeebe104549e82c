"""`gainline predict`: the signals for one situation, or for each row of a table."""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from msgspec.structs import asdict

from engine.updates import Update
from engine.wire import encode
from gainline import wording
from gainline.console import progress
from gainline.cores import ModelSource, in_order, models_from, processes_for
from gainline.output_paths import check_table_path
from gainline.play_table import signal_schema, signal_values
from gainline.rugby import predict as rugby
from gainline.rugby.situations import typed_fields
from gainline.run_prediction import print_run
from gainline.situation_table import read_situations, write_forecasts
from gainline.situations import (
    COLUMNS,
    REQUIRED,
    Situation,
    parse_situation,
    signals_at,
    typed_situation,
)
from models.errors import UserError
from replay.tables import Table, open_table

_SIGNALS = ("win_probability", "scoreline", "ex_try_set", "gain", "run_forecast", "decision")
# These describe a play that has been run, and a situation has none.
_ABOUT_A_PLAY = (
    "before",
    "added",
    "points_added",
    "points_added_by",
    "last_yards",
    "last_percentile",
)
_LEFT_OUT = frozenset(("signal", "in_sample", *Update.__struct_fields__, *_ABOUT_A_PLAY))
_COLUMNS_LEFT_OUT = r"^(wp_before_.*|wp_added|points_added.*|.*_last_percentile)$"
_ROWS_A_PART = 1024


def run(options: Namespace) -> None:
    models = models_from(ModelSource(options.models))
    if options.target != "run" and (options.team is not None or options.coefficients):
        raise UserError("--team and --coefficients go with `predict run`")
    if options.target not in (None, "run"):
        if typed_fields(options):
            raise UserError("give either a file or one situation, not both")
        if options.out:
            check_table_path(options.out, inputs=[Path(options.target)])
        table = open_table(Path(options.target))
        if rugby.is_rugby_table(table):
            rugby.predict_table(table, options, models)
        else:
            _predict_table(table, options)
        return
    if options.out:
        raise UserError("--out is for a file of situations")
    if options.target is None and rugby.is_asked(options):
        rugby.predict_one(options, models)
        return
    situation = typed_situation(options)
    if options.target == "run":
        print_run(situation, models.runs, options)
        return
    [signals] = signals_at([situation], models)
    if options.json:
        print(encode(_as_json(situation, signals)).decode())
    else:
        _print_signals(signals)


def _predict_table(table: Table, options: Namespace) -> None:
    table.require(() if "phase" in table.columns else REQUIRED, "a table of situations")
    usable, given = read_situations(table, COLUMNS, signal_schema(_SIGNALS), parse_situation)
    parts = (usable[at : at + _ROWS_A_PART] for at in range(0, len(usable), _ROWS_A_PART))
    work, frames = partial(_forecasts, ModelSource(options.models), options.json), []
    with progress("predicting", len(usable)) as advance:
        for frame, lines in in_order(work, parts, processes_for(len(usable))):
            sys.stdout.buffer.write(lines)
            frames.append(frame)
            advance(frame.height)
    write_forecasts(pl.DataFrame([*given, *pl.concat(frames, rechunk=True)]), options)


def _forecasts(
    source: ModelSource, as_json: bool, situations: list[Situation]
) -> tuple[pl.DataFrame, bytes]:
    values, lines = [], []
    for situation, signals in zip(
        situations, signals_at(situations, models_from(source)), strict=True
    ):
        values.append(tuple(signal_values(signals, _SIGNALS)))
        if as_json:
            lines.append(encode(_as_json(situation, signals)) + b"\n")
    frame = pl.DataFrame(values, schema=signal_schema(_SIGNALS), orient="row")
    return frame.select(pl.exclude(_COLUMNS_LEFT_OUT)), b"".join(lines)


def _as_json(situation: Situation, signals: dict[str, Update]) -> dict[str, dict[str, Any]]:
    return {"situation": asdict(situation)} | {
        name: {k: v for k, v in asdict(signals[name]).items() if k not in _LEFT_OUT}
        for name in _SIGNALS
    }


def _print_signals(signals: dict[str, Any]) -> None:
    chances, line, drive = (signals[name] for name in _SIGNALS[:3])
    home, away, tie = map(wording.percent, (chances.home, chances.away, chances.tie))
    print(
        wording.clock(chances),
        wording.score(signals["state"]),
        wording.situation(signals["state"]),
        sep=" | ",
    )
    print(f"Win probability  home {home}, away {away}, tie {tie}")
    print(f"Scoreline        {wording.scoreline(line)}")
    on_drive, on_play = wording.percent(drive.value), wording.percent(drive.next_play)
    print(f"exTrySet         {on_drive} this drive, {on_play} this play")
    print(f"Expected points  {drive.expected_points:+.2f}")
    print(f"Next play        {wording.yards(signals['gain'])}")
    print(f"If it is a run   {wording.yards(signals['run_forecast'])}")
    if signals["decision"].text:
        print(f"Decision         {wording.advice(signals['decision'])}")
