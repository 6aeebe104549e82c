"""Scores a run model on seasons that it has not seen."""

from typing import Any

import jax
import numpy as np
import polars as pl

from models.run_curves import YARD_LINES
from models.run_paper import PAPER_COEFFICIENTS
from models.skew_t import Floats
from training.evaluation.estimates import estimate, rounded
from training.runs.league import with_touchdown_mass
from training.runs.likelihood import League, between, log_chances
from training.runs.plays import SCORED
from training.runs.teams import UNSHRUNK, candidates, shifted_parameters, shifts_by_season

# Step by step, JAX would compile each of its many operations alone.
_between = jax.jit(between)


def held_out_scores(runs: pl.DataFrame, league: League, test_from: int) -> dict[str, Any]:
    """`league` saw only the earlier seasons. As on air, a season's shifts saw those before it."""
    is_unseen = pl.col("season") >= test_from
    unseen = runs.filter(is_unseen)
    paper = with_touchdown_mass(PAPER_COEFFICIENTS, runs.filter(~is_unseen))
    chosen, shrunk, unshrunk = shifts_by_season(runs, league), [], []
    for (season,), played in unseen.group_by("season", maintain_order=True):
        shifts, raw = {}, {}
        if season in chosen:
            shifts = chosen[season].shifts
            raw = candidates(runs.drop_nulls("team"), league, season, (UNSHRUNK,))[UNSHRUNK]
        shrunk.append(shifted_parameters(played, league, shifts))
        unshrunk.append(shifted_parameters(played, league, raw))
    losses = {
        "paper": _losses(unseen, paper.parameters(unseen), paper),
        "league": _losses(unseen, league.parameters(unseen), league),
        "teams": _losses(unseen, np.concatenate(shrunk), league),
        "teams_unshrunk": _losses(unseen, np.concatenate(unshrunk), league),
    }
    scores = {}
    for name, (whole, given_none) in losses.items():
        rows = unseen.with_columns(whole=whole, given_none=given_none, league=losses["league"][0])
        scores[name] = {
            "without_touchdowns": rows.filter(~SCORED)["given_none"].mean(),
            "all_runs": float(whole.mean()),
            "minus_league": estimate(rows, pl.col("whole") - pl.col("league"))._asdict(),
        }
    return {
        "seasons": sorted(unseen["season"].unique()),
        "runs": unseen.height,
        "negative_log_likelihood": rounded(scores, 5),
    }


def _losses(runs: pl.DataFrame, parameters: Floats, league: League) -> tuple[Floats, Floats]:
    """Of the whole mixture, and of the skew-t given that the run did not score."""
    yards, spot = runs["yards"].to_numpy(), runs["yards_to_goal"].to_numpy()
    short = _between(parameters, spot - YARD_LINES + 1, spot - 1)
    given_none = np.log(_between(parameters, yards, yards) / short, dtype=np.float64)
    return -log_chances(runs, parameters, league.mass(runs))[0], -given_none
