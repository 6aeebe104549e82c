"""`gainline train runs`: the league by MCMC, then each team's shifts, then the lookups."""

from typing import Any

import polars as pl

from models.artifacts import Artifact, Card
from models.run_forecast import FORMAT, TABLES_FILE, RunModel
from models.run_paper import PAPER_COEFFICIENTS
from replay.files import InputError, Report
from training.runs.league import likeliest_league, shortfall, with_touchdown_mass
from training.runs.lookups import compile_lookups
from training.runs.scores import held_out_scores
from training.runs.teams import shifts_by_season

# The game drifts, so the coefficients come from the latest seasons alone. Touchdowns from any one
# yard line are rare, so their mass comes from every season.
_LEAGUE_SEASONS = 4


def train_runs(
    runs: pl.DataFrame,
    report: Report,
    *,
    test_from: int | None = None,
    refit: bool = True,
    seed: int = 0,
    effort: float = 1.0,
) -> Artifact:
    earlier = runs.filter(pl.col("season") < test_from) if test_from else runs
    if test_from and not 0 < earlier.height < runs.height:
        raise InputError(f"--test-from needs runs both before {test_from} and from it on")
    fitted = runs if refit else earlier
    recent, scores = _latest(fitted), dict[str, Any]()
    if lack := shortfall(recent):
        report(f"the league keeps the run paper's coefficients: {lack}")
        coefficients = PAPER_COEFFICIENTS
    else:
        from training.runs.sampling import sample_league

        coefficients, scores["sampling"] = sample_league(recent, seed, effort)
        if not scores["sampling"]["converged"]:
            report("the chains disagree, so the league is the posterior's mode: raise --effort")
    league = with_touchdown_mass(coefficients, fitted)
    scores["skew_t_weight_75_yards_out"] = round(1 - league.touchdown_mass.item(74), 4)
    if test_from:
        # A fit that is scored and thrown away is not worth minutes of sampling.
        blind = likeliest_league(_latest(earlier)).coefficients if refit else coefficients
        scores["held_out"] = held_out_scores(runs, with_touchdown_mass(blind, earlier), test_from)

    by_season = shifts_by_season(fitted, league)
    shifts = {
        (team, season): shift
        for season, chosen in by_season.items()
        for team, shift in chosen.shifts.items()
    }
    held_back = f" --test-from {test_from}" + " --no-refit" * (not refit) if test_from else ""
    card = Card(
        format=FORMAT,
        name=RunModel.NAME,
        trained_on=f"{fitted.height:,} NFL runs" + " and the run paper's coefficients" * bool(lack),
        seasons=sorted(fitted["season"].unique()),
        rebuild=f"gainline train runs --data DIR{held_back}",
        settings={
            "seed": seed,
            "effort": effort,
            "coefficient_seasons": [] if lack else sorted(recent["season"].unique()),
            "shift_deviation": {str(season): each.deviation for season, each in by_season.items()},
        },
        scores=scores,
    )
    paper = with_touchdown_mass(PAPER_COEFFICIENTS, fitted)
    return Artifact(card, {TABLES_FILE: compile_lookups(league, paper, shifts)})


def _latest(runs: pl.DataFrame) -> pl.DataFrame:
    return runs.filter(pl.col("season").rank("dense", descending=True) <= _LEAGUE_SEASONS)
