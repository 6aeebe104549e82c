"""`gainline analyze rugby-simulator`: the simulator against real totals, and the method on it."""

from argparse import Namespace

import polars as pl

from gainline.console import progress
from gainline.rugby.report import deliver
from gainline.text_tables import print_table
from gainline.training_input import require_train_extra
from models.bundle import load_models
from models.rugby.model import RugbyModel
from replay.rugby.simulated_season import planted_strengths
from training.rugby import planted
from training.rugby.calibration import SEASON, calibration

_MATCHES = 1000
_FITTED_SEASONS, _SCORED_SEASONS = range(SEASON - 7, SEASON - 3), range(SEASON - 3, SEASON + 1)
_PLAYS, _TRIALS = 300, 4000


def run(options: Namespace) -> None:
    if options.planted:
        require_train_extra("--planted")
    totals = pl.DataFrame(calibration(_MATCHES, options.seed))
    tables = {"totals": totals.with_columns(ratio=pl.col("simulated") / pl.col("real"))}
    if options.planted:
        tables["planted"] = _planted(options.seed)

    def show() -> None:
        print_table(
            f"\nA team's match, real and in {_MATCHES:,} simulated", tables["totals"].to_dicts(), 3
        )
        if options.planted:
            print_table(
                "\nWith planted strengths, on seasons not fitted", tables["planted"].to_dicts(), 4
            )
            print("This tests the method, not its accuracy on real play.")

    deliver(options, {"simulated": True}, tables, show)


def _planted(seed: int) -> pl.DataFrame:
    from training.rugby.train import train_rugby

    strengths = planted_strengths(seed)
    with progress("fitting", 1, always=True) as advance:
        earlier = planted.planted_matches(strengths, _FITTED_SEASONS, seed)
        model = RugbyModel(train_rugby(earlier, load_models(), seed, advance=advance))
    later = planted.planted_matches(strengths, _SCORED_SEASONS, seed)
    found = planted.ex_try_set_errors(later, strengths, model, _PLAYS, _TRIALS)
    figures = {f"exTrySet {name}": value for name, value in found.items()}
    for name, matches in (
        *((year, [m for m in later if m.season == year]) for year in _SCORED_SEASONS),
        (f"all {len(_SCORED_SEASONS)} seasons", later),
    ):
        figures[f"DVOA rank correlation, {name}"] = planted.dvoa_correlation(
            matches, strengths, model
        )
    return pl.DataFrame({"name": list(figures), "value": list(figures.values())})
