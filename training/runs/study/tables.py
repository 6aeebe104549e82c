"""Every table of the study, from ordinary runs."""

import polars as pl

from models.run_curves import NO_SHIFT
from replay.files import InputError
from training.runs.league import likeliest_league, shortfall
from training.runs.study.goodness import goodness_of_fit
from training.runs.study.pairs import pair_tables
from training.runs.study.trends import FEWEST_TEAMS, runner_tables, team_tables
from training.runs.teams import UNSHRUNK, fit_shifts, usage_weights


def check_enough(runs: pl.DataFrame) -> None:
    if lack := shortfall(runs):
        raise InputError(f"the files hold too few runs to study: {lack}")
    if (teams := runs["team"].n_unique()) < FEWEST_TEAMS:
        raise InputError(f"the study compares at least {FEWEST_TEAMS} teams, and there are {teams}")
    if not runs["outside"].any():
        raise InputError("no run is to the outside: run_gap is never tackle or end")


def study_tables(runs: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The shifts describe these seasons, as the paper's do, so they are not shrunk."""
    league = likeliest_league(runs)
    shifts = fit_shifts(runs, league, usage_weights(runs), UNSHRUNK, NO_SHIFT)
    tables = goodness_of_fit(runs, league) | team_tables(runs, league, shifts)
    tables |= pair_tables(runs) | runner_tables(runs)
    return {name: table for name, table in tables.items() if table.height}
