"""The plots of `gainline analyze runs`, drawn from its tables."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from gainline.console import printable
from gainline.studies.output import Tables
from models.run_curves import Parameters

_SEEN, _FITTED, _INSIDE = "#9db8d6", "#b3261e", "#1f5fa8"
_SHOWN_YARDS = pl.col("yards").is_between(-8, 30)
_MEASURES = {
    "yards_per_carry": "Yards per carry",
    "epa_per_carry": "EPA per carry",
    "outside_share": "Share of runs outside",
}


def figures(tables: Tables, state: str, compared: Sequence[str]) -> Iterator[tuple[str, Figure]]:
    yield "goodness_of_fit", _goodness(tables, state)
    yield "teams", _teams(tables["team_distributions"], state, compared)
    yield "shifts", _shifts(tables["teams"], tables["correlations"])
    if "matched_yards" in tables:
        yield "matched_pairs", _pairs(tables["matched_yards"], tables["matched_pairs"])
    if "runners" in tables:
        yield "runners", _runners(tables["runners"], tables["runner_trend"])


def _goodness(tables: Tables, state: str) -> Figure:
    figure = Figure((12, 8), layout="constrained")
    (commonest, everywhere), (touchdowns, teams) = figure.subplots(2, 2)
    for axes, name, title in (
        (commonest, "yards_in_commonest_state", state.capitalize()),
        (everywhere, "yards_in_every_state", "Every state"),
    ):
        counts = tables[name].filter(_SHOWN_YARDS)
        axes.bar(counts["yards"], counts["observed"], color=_SEEN, label="Observed")
        axes.plot(counts["yards"], counts["expected"], ".-", color=_FITTED, label="Skew-t")
        axes.set(title=f"{title}, without touchdowns", xlabel="Yards gained", ylabel="Runs")
        axes.legend(frameon=False)
    if (rates := tables.get("touchdowns")) is not None:
        touchdowns.plot(rates["yards_to_goal"], rates["observed"], "o", color=_SEEN, ms=4)
        touchdowns.plot(rates["yards_to_goal"], rates["expected"], color=_FITTED)
        touchdowns.legend(["Observed", "Model"], frameon=False)
    touchdowns.set(title="Touchdowns on first and 10, or goal", xlabel="Yards to goal")
    touchdowns.yaxis.set_major_formatter(PercentFormatter(1, 0))
    p_values = tables["teams"]["fit_p"].drop_nulls().to_list()
    teams.hist(p_values, np.linspace(0, 1, 6), color=_SEEN, edgecolor="white")
    teams.axhline(len(p_values) / 5, color=_FITTED, label="If the skew-t fits")
    teams.set(title=f"Each team's fit at {state}", xlabel="p-value", ylabel="Teams")
    teams.yaxis.set_major_locator(MaxNLocator(integer=True))
    teams.legend(frameon=False)
    return figure


def _teams(distributions: pl.DataFrame, state: str, compared: Sequence[str]) -> Figure:
    figure = Figure((12, 5), layout="constrained")
    exactly, at_least = figure.subplots(1, 2)
    for team in compared:
        rows = distributions.filter(team=team)
        rows = rows.with_columns(more=pl.col("chance").cum_sum(reverse=True)).filter(_SHOWN_YARDS)
        exactly.plot(rows["yards"], rows["chance"], ".-", label=printable(team))
        at_least.plot(rows["yards"], rows["more"])
    exactly.set(title="Chance of exactly this gain", xlabel="Yards gained")
    at_least.set(title="Chance of at least this gain", xlabel="Yards gained")
    for axes in (exactly, at_least):
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.grid(alpha=0.3)
    exactly.legend(frameon=False)
    figure.suptitle(f"A run at {state}", weight="bold")
    return figure


def _shifts(teams: pl.DataFrame, correlations: pl.DataFrame) -> Figure:
    measures = [name for name in _MEASURES if name in correlations["against"]]
    figure = Figure((15, 3.6 * len(measures)), layout="constrained")
    grid = figure.subplots(len(measures), 4, sharex="col", sharey="row", squeeze=False)
    for found in correlations.filter(pl.col("against").is_in(measures)).to_dicts():
        shift, measure = found["shift"], found["against"]
        axes = grid[measures.index(measure), Parameters._fields.index(shift)]
        points = teams.select(shift, measure, "team").drop_nulls()
        _labelled(axes, points)
        _line(axes, points)
        axes.set(title=_strength(found), xlabel=f"Shift in {shift}", ylabel=_MEASURES[measure])
        axes.label_outer()
    return figure


def _pairs(counts: pl.DataFrame, effects: pl.DataFrame) -> Figure:
    figure = Figure((10, 5.5), layout="constrained")
    axes, effect = figure.subplots(), effects.row(0, named=True)
    ends = counts.group_by(pl.col("yards").clip(-6, 20)).sum()
    for side, offset, colour in (("inside", -0.2, _INSIDE), ("outside", 0.2, _FITTED)):
        axes.bar(ends["yards"] + offset, ends[side], 0.4, color=colour, label=side.capitalize())
    axes.set_xticks(range(-6, 21, 2), ["≤ -6", *map(str, range(-4, 20, 2)), "20+"])
    title = f"Outside runs gain {effect['extra_yards']:+.2f} yards in {effect['pairs']:,} pairs"
    if effect["low"] is not None:
        title += f" (95% interval {effect['low']:+.2f} to {effect['high']:+.2f})"
    least, most = effects["extra_yards"].sort()[[0, -1]]
    title += f"\nCloser or looser pairs give {least:+.2f} to {most:+.2f}"
    axes.set(title=title, xlabel="Yards gained", ylabel="Runs")
    axes.legend(frameon=False)
    return figure


def _runners(runners: pl.DataFrame, trend: pl.DataFrame) -> Figure:
    figure = Figure((10, 6.5), layout="constrained")
    axes = figure.subplots()
    name = pl.when("outlier").then(pl.col("runner") + " (left out)").otherwise("runner")
    points = runners.select("outside_share", "yards_per_carry", name)
    _labelled(axes, points)
    _line(axes, points.filter(~runners["outlier"]))
    trends = "; ".join(f"{row['runners']}: {_strength(row)}" for row in trend.to_dicts())
    axes.set(
        title=f"Each team's busiest runner\n{trends.capitalize()}",
        xlabel=_MEASURES["outside_share"],
        ylabel=_MEASURES["yards_per_carry"],
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    return figure


def _labelled(axes: Axes, points: pl.DataFrame) -> None:
    axes.plot(*points[:, :2], "o", color=_INSIDE, ms=3)
    axes.margins(0.08)
    places = points[:, :2].to_numpy()
    # Names are wider than they are tall. Each goes on the side away from its nearest neighbour.
    scaled = places / np.ptp(places, axis=0) * (1, 2)
    nearest = np.linalg.norm(scaled[:, None] - scaled, axis=-1).argsort(axis=1)[:, 1]
    for (x, y, name), neighbour_y in zip(points.rows(), places[nearest, 1], strict=True):
        offset = 0, 3 if y >= neighbour_y else -9
        axes.annotate(
            printable(name)[:40], (x, y), offset, textcoords="offset points", ha="center", size=7
        )


def _line(axes: Axes, points: pl.DataFrame) -> None:
    x, y = points[:, :2].to_numpy().T
    ends = np.array([x.min(), x.max()])
    axes.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), color=_FITTED)


def _strength(found: Mapping[str, float]) -> str:
    p_value = "p < 0.001" if found["p"] < 0.001 else f"p = {found['p']:.3f}"
    return f"r = {found['r']:+.2f}, {p_value}"
