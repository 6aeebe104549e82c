"""The figures of *Rush versus Pass*."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gainline.studies.of_seasons import Findings, heading
from models.ratings.classic import METHODS
from training.ratings.rush_pass import CONTESTS


def figures(found: Findings) -> Iterator[tuple[str, Figure]]:
    for name, title, figure in (
        ("foresight", "Winners picked from the earlier weeks", _foresight(found)),
        ("mixes", "Markov on a mix of the score and one input", _mixes(found)),
        ("correlation", "The home side's lead in each input, and its margin", _leads(found)),
        ("win_shares", "Games won by the side that was ahead in each", _win_shares(found)),
    ):
        figure.suptitle(f"{title}: {heading(found)}")
        yield name, figure


def _words(name: str) -> str:
    return name.replace("_", " ")


def _by_season(axes: Axes, found: Findings, values: list[float | None], label: str) -> None:
    years = [year or 0 for year in found["seasons"]]
    axes.plot(years, np.array(values, float), marker="o", markersize=4, label=label)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
    axes.ticklabel_format(useOffset=False)
    axes.grid(alpha=0.3)


def _foresight(found: Findings) -> Figure:
    figure = Figure(figsize=(15, 7.5), layout="constrained")
    panels = figure.subplots(len(CONTESTS), len(METHODS), sharex=True, sharey=True)
    rows = {(row["input"], row["method"]): row for row in found["foresight"]}
    for line, inputs in zip(panels, CONTESTS.values(), strict=True):
        line[0].set_ylabel("picked, %")
        for axes, method in zip(line, METHODS, strict=True):
            for row in (rows[name, method] for name in inputs):
                paper = f" (paper {row['paper']:.1f})" if row["paper"] else ""
                label = f"{_words(row['input'])} {row['accuracy']:.1f}{paper}"
                _by_season(axes, found, row["by_season"], label)
            axes.set_title(method.title())
            axes.legend(fontsize=9)
    return figure


def _mixes(found: Findings) -> Figure:
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    for axes, inputs in zip(figure.subplots(1, 2, sharey=True), CONTESTS.values(), strict=True):
        for name in inputs:
            axes.plot(found["score_weights"], found["mixes"][name], label=_words(name))
        axes.set(xlabel="weight of the score", ylabel="picked, %")
        axes.grid(alpha=0.3)
        axes.legend()
    return figure


def _leads(found: Findings) -> Figure:
    figure = Figure(figsize=(10, 8), layout="constrained")
    panels, margins = figure.subplots(2, 2, sharey=True).flat, found["home_leads"]["score"]
    for axes, (name, r_squared) in zip(panels, found["r_squared"].items(), strict=True):
        leads = np.array(found["home_leads"][name])
        axes.scatter(leads, margins, s=6, alpha=0.35, linewidths=0)
        axes.set(xlabel=f"lead in {_words(name)}", ylabel="final margin")
        if r_squared is not None:
            ends = np.array([leads.min(), leads.max()])
            axes.plot(ends, np.polyval(np.polyfit(leads, margins, 1), ends), color="black")
            axes.set_title(f"R² = {r_squared:.3f}")
    return figure


def _win_shares(found: Findings) -> Figure:
    figure = Figure(figsize=(12, 5.5), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (contest, cases) in zip(panels, found["win_shares"].items(), strict=True):
        for row in cases:
            _by_season(axes, found, row["by_season"], row["outgained_in"])
        axes.set(title=contest.title(), ylabel="share won", ylim=(0, 1))
        axes.legend(ncols=4, loc="upper center", bbox_to_anchor=(0.5, -0.07), frameon=False)
    return figure
