"""The plots of `gainline analyze punts`, drawn from its tables. The receivers' goal is at left."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.ndimage import gaussian_filter

from gainline.console import printable
from gainline.studies.output import Tables
from models.punt_features import FIELD_WIDTH_YD
from training.punts.study.risk_maps import MAPPED_MODELS
from training.punts.study.tendencies import ANYWHERE, BAND_YD, CELL_YD

_CHOICES = {
    "return": ("Return", "#1b7837", "Greens", "o"),
    "fair_catch": ("Fair catch", "#2166ac", "Blues", "s"),
    "bail": ("Bail", "#c2560c", "Oranges", "^"),
}
_MARKS: dict[str, dict[str, Any]] = {
    "kicker": {"marker": "X", "color": "black", "s": 50, "label": "Kicking team"},
    "blocker": {"marker": "o", "color": "white", "s": 40, "label": "Blockers"},
    "returner": {"marker": "*", "color": "gold", "s": 220, "label": "Returner"},
    "ball": {"marker": "D", "color": "saddlebrown", "s": 45, "label": "Ball"},
}
_FEWEST_FOR_A_POINT = 5
_RANKS_SHOWN = {"returner": 20, "team": 32}
_LANDING_AXIS = "Landing spot: yards from the receivers' goal line"


def figures(tables: Tables) -> Iterator[tuple[str, Figure]]:
    yield "landings", _landings(tables["landings"])
    yield "net_yards", _net_yards(tables["net_yards"])
    for name, label in ("returners", "returner"), ("teams", "team"):
        if tables[name].height:
            yield name, _ranking(tables[name], label)
    yield "classifiers", _classifiers(tables["classifiers"])
    for play in tables.get("plays", pl.DataFrame()).iter_rows(named=True):
        yield f"risk_{play['play'].replace(':', '_')}", _risk_map(play, tables)


def _field(axes: Axes) -> None:
    axes.set(xlim=(-10, 70), ylim=(0, FIELD_WIDTH_YD), yticks=[], aspect="equal")
    axes.set_xticks(range(0, 71, 10))
    axes.spines[:].set_visible(True)
    axes.vlines(range(10, 70, 10), 0, FIELD_WIDTH_YD, color="grey", linewidth=0.4)
    axes.axvline(0, color="black", linewidth=1)


def _snap_name(snap: str) -> str:
    return "Any snap" if snap == ANYWHERE else f"Snap at {snap}"


def _landings(cells: pl.DataFrame) -> Figure:
    snaps = cells["snap"].unique(maintain_order=True)
    figure = Figure(figsize=(2.5 * len(snaps), 6.4), layout="constrained")
    panels = figure.subplots(len(_CHOICES), len(snaps), sharex=True, squeeze=False)
    edges = np.arange(-10, 71, CELL_YD), np.arange(0, FIELD_WIDTH_YD + CELL_YD, CELL_YD)
    for row, (choice, (name, _, colours, _)) in zip(panels, _CHOICES.items(), strict=True):
        row[0].set_ylabel(name, size=13)
        for axes, snap in zip(row, snaps, strict=True):
            own = cells.filter(snap=snap, choice=choice)
            counts, *_ = np.histogram2d(
                own["landing_yard_line"], own["landing_y"], edges, weights=own["punts"]
            )
            axes.pcolormesh(*edges, gaussian_filter(counts, 1).T, cmap=colours, vmin=0)
            axes.set_title(f"{_snap_name(snap)}: {own['punts'].sum():,} punts", size=10)
            _field(axes)
    figure.suptitle(
        "Where punts came down, by the returner's choice. Snaps count from the kickers' goal line; "
        "each panel is shaded to its own peak."
    )
    figure.supxlabel(_LANDING_AXIS)
    return figure


def _net_yards(bands: pl.DataFrame) -> Figure:
    figure = Figure(figsize=(15, 7.5), layout="constrained")
    panels = figure.subplots(2, 4, sharex=True, sharey=True).flat
    for axes, snap in zip(panels, bands["snap"].unique(maintain_order=True), strict=False):
        for choice, (name, colour, _, marker) in _CHOICES.items():
            own = bands.filter(pl.col("punts") >= _FEWEST_FOR_A_POINT, snap=snap, choice=choice)
            spots, reach = own["landing_yard_line"] + BAND_YD / 2, 1.96 * own["standard_error"]
            axes.errorbar(spots, own["net_yd"], reach, color=colour, marker=marker, label=name)
        axes.axhline(0, color="grey", linewidth=0.6)
        axes.set_title(_snap_name(snap))
    panels[0].legend(loc="lower left")
    figure.suptitle("Average net yards by choice, with 95% intervals")
    figure.supxlabel(_LANDING_AXIS)
    figure.supylabel("Yards from the landing spot to the start of the drive")
    return figure


def _ranking(rows: pl.DataFrame, label: str) -> Figure:
    rows = rows.head(_RANKS_SHOWN[label])
    figure = Figure(figsize=(14, 8), layout="constrained")
    bars, points = figure.subplots(1, 2, width_ratios=(2, 3))
    rate, ranks = rows["gain_rate"], rows["rank"].to_numpy()
    reach = np.abs([rate - rows["low"], rows["high"] - rate])
    bars.barh(ranks, rate, xerr=reach, color="#7fbf7b", ecolor="grey")
    names = rows.select("rank", label, "gained", "faced").iter_rows()
    bars.set_yticks(ranks, [f"{r}. {printable(name)} ({k}/{n})" for r, name, k, n in names])
    bars.set(xlabel="Returned for a gain, with 95% intervals", ylim=(len(ranks) + 1, 0))
    marks = rows.select("rank", "return_rate", "gain_if_returned").drop_nulls()
    points.scatter(marks["return_rate"], marks["gain_if_returned"], s=260, c="#d9f0d3", ec="grey")
    for rank, across, up in marks.iter_rows():
        points.text(across, up, str(rank), ha="center", va="center", size=9)
    points.set(xlabel="Difficult punts returned (marked by rank)", ylabel="Returns that gained")
    for axis in bars.xaxis, points.xaxis, points.yaxis:
        axis.set_major_locator(MaxNLocator(steps=[1, 2, 5]))
        axis.set_major_formatter(PercentFormatter(1))
    figure.suptitle(f"Difficult punts, by {label}")
    return figure


def _classifiers(scores: pl.DataFrame) -> Figure:
    moments, measures = scores.partition_by("moment"), scores.columns[3:]
    figure = Figure(figsize=(6.5 * len(moments), 4.5), layout="constrained")
    panels = figure.subplots(1, len(moments), sharex=True, squeeze=False)[0]
    for axes, rows in zip(panels, moments, strict=True):
        for row, marker in zip(rows.iter_rows(named=True), "os^", strict=True):
            names = [name.replace("_", " ") for name in measures]
            axes.plot([row[name] for name in measures], names, marker, label=row["model"])
        axes.set_title(f"{rows['moment'][0].capitalize()}: {rows['punts'][0]:,} punts")
        axes.grid(alpha=0.3)
        axes.invert_yaxis()
    # A narrower axis would make noise look like a ranking.
    panels[0].set_xlim(min(0.5, scores.select(measures).to_numpy().min()), 1)
    panels[0].legend()
    figure.suptitle("Calling zero or loss, out of fold by game")
    return figure


def _risk_map(play: Mapping[str, Any], tables: Tables) -> Figure:
    cells, places = (tables[name].filter(play=play["play"]) for name in ("risk_maps", "places"))
    figure = Figure(figsize=(14, 5.6), layout="constrained")
    panels = figure.subplots(1, len(MAPPED_MODELS))
    along, across = cells["yard_line"].unique().sort(), cells["y"].unique().sort()
    for axes, model in zip(panels, MAPPED_MODELS, strict=True):
        chances = cells[model].to_numpy().reshape(len(along), len(across)).T
        shading = axes.pcolormesh(along, across, chances, cmap="PiYG_r", vmin=0, vmax=1)
        for who, mark in _MARKS.items():
            if (own := places.filter(who=who)).height:
                axes.scatter(own["yard_line"], own["y"], edgecolor="black", linewidth=0.6, **mark)
        _field(axes)
        axes.set_title(f"{model.capitalize()}: {play[model]:.0%} as it was played")
        axes.set_xlabel("Yards from the receivers' goal line")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    percent = PercentFormatter(1)
    figure.colorbar(shading, ax=panels, format=percent, shrink=0.8, label="Chance of zero or loss")
    moved = (
        "had the ball been at each spot, with the players where they were"
        if play["moment"] == "decision frame"
        else "had the returner been at each spot, with the ball and the others as near him"
    )
    figure.suptitle(f"Play {play['play']} ({play['result']}), {play['moment']}: the risk {moved}")
    return figure
