"""Calibration plots: what was forecast, against how often it happened."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from training.evaluation import scores, text
from training.evaluation.estimates import (
    FEWEST_GAMES_FOR_AN_ERROR,
    Estimate,
    calibration_bin,
    estimate,
)
from training.evaluation.league import Evaluation
from training.evaluation.plays import NEXT_SCORE_POINTS
from training.rugby.scores import MINUTE_GROUPS

_PANEL_INCHES = 4.2
_COLUMNS = 3
_BARS = "Bars are 95% intervals, clustered by game."


def figures(league: str, evaluation: Evaluation) -> Iterator[tuple[str, Figure]]:
    found = evaluation.scores
    games = f"{text.LEAGUE_NAMES[league]}, {text.season_spans(found['seasons'])}"
    for name, title, figure in (_rugby_figures if league == "nrl" else _figures)(evaluation):
        figure.suptitle(f"{title}: {games}. {_BARS}\n{text.in_sample(found)}")
        yield f"{league}_{name}", figure


def _figures(evaluation: Evaluation) -> Iterator[tuple[str, str, Figure]]:
    plays = evaluation.plays
    yield "win_probability", "Home win probability", _win_probability(evaluation)

    figure, panels = _panels(list(scores.DOWN_GROUPS))
    for name, chosen in scores.DOWN_GROUPS.items():
        _curve(panels[name], plays.filter(chosen), "ex_try_set", pl.col("touchdown"), "model")
    yield "ex_try_set", "exTrySet", figure

    snaps = scores.forecast_snaps(plays)
    kinds = [kind for kind in NEXT_SCORE_POINTS if not kind.startswith("safety")]
    figure, panels = _panels(kinds)
    for kind in kinds:
        _curve(panels[kind], snaps, f"next_{kind}", pl.col("next_score") == kind, "model")
    yield "next_score", "Next score in the half", figure

    figure, panels = _panels(list(scores.QUARTER_GROUPS))
    for name, chosen in scores.QUARTER_GROUPS.items():
        _percentiles(panels[name], snaps.filter(chosen))
    yield "margin", "Final margin", figure


def _rugby_figures(evaluation: Evaluation) -> Iterator[tuple[str, str, Figure]]:
    decided = evaluation.plays.filter(pl.col("margin") != 0)
    figure, panels = _panels(list(MINUTE_GROUPS)[1:])
    for name, axes in panels.items():
        _curve(axes, decided.filter(MINUTE_GROUPS[name]), "home", pl.col("margin") > 0, "model")
    yield "win_probability", "Home win probability", figure


def _win_probability(evaluation: Evaluation) -> Figure:
    figure, panels = _panels(list(scores.WIN_GROUPS))
    curves = [("model", scores.win_snaps(evaluation.plays), "home_win")]
    curves += [(peer, rows, "peer_home_win") for peer, rows in evaluation.win_pairs.items()]
    for name, chosen in scores.WIN_GROUPS.items():
        for whose, rows, chance in curves:
            _curve(panels[name], rows.filter(chosen), chance, pl.col("home_won"), whose)
    return figure


def _panels(names: list[str]) -> tuple[Figure, dict[str, Axes]]:
    rows = -(-len(names) // _COLUMNS)
    figure = Figure((_PANEL_INCHES * _COLUMNS, _PANEL_INCHES * rows + 0.5), layout="constrained")
    return figure, {
        name: figure.add_subplot(rows, _COLUMNS, place, title=text.label(name))
        for place, name in enumerate(names, 1)
    }


def _curve(axes: Axes, rows: pl.DataFrame, chance: str, happened: pl.Expr, whose: str) -> None:
    first = not axes.lines
    if first:
        axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
        axes.set(xlabel="forecast", ylabel="happened", xlim=(0, 1), ylim=(0, 1))
    if not rows.height:
        return
    rows = rows.select("game", calibration_bin(chance), chance=chance, happened=happened)
    # A bin of too few games for a bar would look like the surest of all.
    full = rows.filter(pl.col("game").n_unique().over("bin") >= FEWEST_GAMES_FOR_AN_ERROR)
    bins = (full if full.height else rows).sort("bin").partition_by("bin")
    shares = [estimate(each, pl.col("happened")) for each in bins]
    axes.errorbar(
        [each["chance"].to_numpy().mean() for each in bins],
        np.array([share.mean for share in shares]),
        # The peers' would be much the same, and would hide the points.
        [_reach(share) for share in shares] if first else None,
        marker="o",
        markersize=3,
        linewidth=1,
        label=f"{whose[-32:].lstrip('_')} ({rows.height:,})",
    )
    axes.legend(loc="upper left", fontsize="small")


def _percentiles(axes: Axes, snaps: pl.DataFrame) -> None:
    """A forecast of the right width puts a tenth of real margins in each tenth."""
    axes.set(xlabel="percentile of the real margin, for the attacker", ylabel="share of snaps")
    axes.axhline(0.1, color="grey", linewidth=0.8)
    if snaps.height:
        inner = (scores.margin_share_below(tenth / 10) for tenth in range(1, 10))
        edges = pairwise([pl.lit(0.0), *inner, pl.lit(1.0)])
        shares = [estimate(snaps, high - low) for low, high in edges]
        heights, reaches = np.array([(share.mean, _reach(share)) for share in shares]).T
        axes.bar(range(5, 100, 10), heights, width=9, yerr=reaches)


def _reach(share: Estimate) -> float:
    return (share.interval[1] - share.interval[0]) / 2 if share.interval else 0.0
