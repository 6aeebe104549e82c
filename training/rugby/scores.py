"""Scores what the engine publishes for finished matches: by the minute, and by the tackle."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import polars as pl
from msgspec.structs import replace

from engine.rugby.rules import HALVES
from engine.rugby.scoring import score_match_steps
from engine.rugby.set_signals import BIG_PLAY_PERCENTILE
from engine.rugby.signals import match_signals
from engine.rugby.state import KICKOFF, MatchStep
from models.bundle import Models
from models.grids import mid_percentile
from models.rugby.scenes import HALF_S
from training.evaluation.estimates import Scores, binary_scores, mean_of, size
from training.evaluation.league import Evaluation
from training.rugby.examples import NO_LABEL, tackle_examples
from training.rugby.matches import Match

MINUTES = HALVES * HALF_S // 60
MINUTE_GROUPS = {
    "all": pl.lit(True),
    "first_half": pl.col("minute") < MINUTES // 2,
    "second_half": pl.col("minute") >= MINUTES // 2,
    "last_ten_minutes": pl.col("minute") >= MINUTES - 10,
}
_MATCHES_PER_BATCH = 50


def evaluate_matches(matches: Sequence[Match], models: Models) -> Evaluation:
    minutes, model = _minute_table(matches, models), models.rugby
    called, tracked = minutes.filter("effectively_over"), [m for m in matches if m.has_tackles]
    found = {
        "games": len(matches),
        "games_in_sample": minutes.filter("in_sample")["game"].n_unique(),
        "games_without_prior": minutes.filter(~pl.col("has_prior"))["game"].n_unique(),
        "games_simulated": sum(match.simulated for match in matches),
        "games_tied": sum(match.home_score == match.away_score for match in matches),
        "seasons": sorted({match.season for match in matches}),
        "trained_on_seasons": model.card.seasons,
        "win_probability": _win_scores(minutes),
        "without_prior": _win_scores(_minute_table([*map(_anonymous, matches)], models)),
        "margin_interval": {
            name: _margin_scores(minutes.filter(chosen)) for name, chosen in MINUTE_GROUPS.items()
        },
        "effectively_over": size(called)
        | {"held": mean_of(called, pl.col("margin") * pl.col("q10") > 0)},
        "peers": {},
    }
    if tracked:
        found["tackles_trained_on"] = model.settings.tackles_trained_on
        found |= _tackle_scores(_tackle_table(tracked, models))
    return Evaluation(found, minutes, {})


def _minute_table(matches: Sequence[Match], models: Models) -> pl.DataFrame:
    """What was on air at the start of each of the 80 minutes, from the kickoff."""
    return pl.concat(
        pl.DataFrame(list(_minutes(matches[start : start + _MATCHES_PER_BATCH], models)))
        for start in range(0, len(matches), _MATCHES_PER_BATCH)
    )


def _minutes(matches: Sequence[Match], models: Models) -> Iterator[dict[str, Any]]:
    steps = [(_on_air(match), match) for match in matches]
    scored = score_match_steps([(s, match.setup) for own, match in steps for s in own], models)
    for match in matches:
        for minute in range(MINUTES):
            signals: dict[str, Any] = match_signals(next(scored), models)
            chances, line = signals["win_probability"], signals["scoreline"]
            yield {
                "game": match.id,
                "minute": minute,
                "margin": match.home_score - match.away_score,
                "home": chances.home / (chances.home + chances.away),
                "has_prior": chances.prior != "none",
                "in_sample": chances.in_sample,
                **{
                    name: getattr(line, name) for name in ("mean", "q10", "q90", "effectively_over")
                },
            }


def _on_air(match: Match) -> list[MatchStep]:
    steps = [MatchStep(None, KICKOFF, KICKOFF), *match.steps]
    times_s = list(accumulate((step.after.elapsed_s for step in steps), max))
    latest = (steps[bisect_right(times_s, 60 * minute) - 1] for minute in range(MINUTES))
    # Only the forecast after the play is scored, so the one before it need not be run.
    return [replace(step, before=step.after) for step in latest]


def _win_scores(minutes: pl.DataFrame) -> Scores:
    """Draws are left out, and the chance is home / (home + away)."""
    decided = minutes.filter(pl.col("margin") != 0).with_columns(home_won=pl.col("margin") > 0)
    return {
        name: binary_scores(decided.filter(chosen), "home", "home_won")
        for name, chosen in MINUTE_GROUPS.items()
    }


def _margin_scores(minutes: pl.DataFrame) -> Scores:
    margin = pl.col("margin")
    return size(minutes) | {
        "covers": mean_of(minutes, margin.is_between("q10", "q90")),
        "covers_without_ends": mean_of(minutes, margin.is_between("q10", "q90", "none")),
        "mean_absolute_error": mean_of(minutes, (margin - pl.col("mean")).abs()),
    }


def _anonymous(match: Match) -> Match:
    """With nothing known before the kickoff but the season and who is at home."""
    info = match.setup.info
    names = {"home_team": "Home", "away_team": "Away", "home_name": None, "away_name": None}
    return match._replace(
        setup=replace(match.setup, info=info and replace(info, spread=None, **names))
    )


def _tackle_table(matches: Sequence[Match], models: Models) -> pl.DataFrame:
    """One row a play-the-ball. `percentile` is null unless it was a carry with known metres."""
    plays = [(match.id, example) for match in matches for example in tackle_examples(match)]
    forecasts = models.rugby.tackles(example.scene for _, example in plays)
    rows = []
    for game, example in plays:
        forecast, percentile = forecasts[example.scene], None
        if example.metres != NO_LABEL:
            percentile = mid_percentile(
                forecast.metres_cdf[None], np.array([example.metres])
            ).item()
        rows.append((game, forecast.try_in_set, example.try_in_set, percentile))
    schema = {"game": str, "ex_try_set": float, "try": bool, "percentile": float}
    return pl.DataFrame(rows, schema, orient="row")


def _tackle_scores(tackles: pl.DataFrame) -> Scores:
    carries, percentile = tackles.drop_nulls("percentile"), pl.col("percentile")
    return {
        "ex_try_set": binary_scores(tackles, "ex_try_set", "try")
        | {"mean": mean_of(tackles, pl.col("ex_try_set"))}
        | {"happened": mean_of(tackles, pl.col("try"))},
        "metres": size(carries)
        | {
            "mean_percentile": mean_of(carries, percentile),
            "covers": mean_of(carries, percentile.is_between(10, 90)),
            "big_plays": carries.filter(percentile >= BIG_PLAY_PERCENTILE).height,
            "by_tenth": np.histogram(carries["percentile"], 10, (0, 100))[0].tolist(),
        },
    }
