"""The rugby studies as pages. Each says in its caption what is simulated."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gainline.console import printable
from gainline.figures import save_figure, styled
from gainline.rugby.wording import place
from models.rugby.scenes import FIELD_LENGTH_M, FIELD_WIDTH_M

_TEAM, _OTHERS = "#b3261e", "#c5cbd3"
_SIDES = {"offence": "#14603a", "defence": "#f0a830"}
_CHOICES = {
    "run": "#14603a",
    "attacking_kick": "#f0a830",
    "defensive_kick": "#7a93b3",
    "unknown": _OTHERS,
}


@contextmanager
def _page(title: str, caption: str, path: Path, height_in: float) -> Iterator[Figure]:
    with styled():
        figure = Figure((11, height_in), layout="constrained")
        figure.suptitle(printable(title), size=15, weight="bold")
        figure.supxlabel(printable(caption), size=9)
        yield figure
        save_figure(figure, path)


def draw_dvoa(tables: Mapping[str, pl.DataFrame], team: str, caption: str, path: Path) -> None:
    with _page(f"DVOA: {team} and the league", caption, path, 8.2) as figure:
        (league, zones), by_round = figure.subplots(2, 2)
        _named_points(league, tables["teams"], "offence", "defence", team)
        league.invert_yaxis()
        league.axvline(0, color="grey", linewidth=0.8)
        league.set(title="Best at the top right", xlabel="offence", ylabel="defence")
        own = tables["by_zone"].filter(team=team)
        for shift, (side, colour) in zip((-0.2, 0.2), _SIDES.items(), strict=True):
            zones.bar(
                np.arange(own.height) + shift, own[side].fill_null(0), 0.4, color=colour, label=side
            )
        zones.set_xticks(range(own.height), own["zone"].cast(str))
        zones.axhline(0, color="grey", linewidth=0.8)
        zones.set(
            title="By zone (a good defence is below 0)", xlabel="where the attack has the ball"
        )
        zones.legend(frameon=False)
        for axes, side in zip(by_round, _SIDES, strict=True):
            _rounds(axes, tables["by_round"], side, team)


def _rounds(axes: Axes, table: pl.DataFrame, side: str, team: str) -> None:
    several = table["season"].n_unique() > 1
    at = pl.struct("season", "round").rank("dense") if several else pl.col("round")
    for (name,), rows in table.with_columns(at=at).group_by("team", maintain_order=True):
        colour, width = (_TEAM, 2.2) if name == team else (_OTHERS, 0.8)
        marker = "o" if name == team or rows.height == 1 else ""
        line = rows["at"], rows[f"{side}_so_far"]
        axes.plot(*line, color=colour, linewidth=width, marker=marker, markersize=3, zorder=width)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.yaxis.set_inverted(side == "defence")
    axes.set(
        title=f"{side.title()} so far (best at the top)", xlabel="rounds" if several else "round"
    )


def _named_points(axes: Axes, table: pl.DataFrame, x: str, y: str, chosen: str = "") -> None:
    for name, across, up in table.select("team", x, y).drop_nulls().rows():
        colour = _TEAM if name == chosen else "#44505e"
        axes.plot(across, up, "o", color=colour, markersize=4)
        axes.annotate(
            printable(name), (across, up), (3, 3), textcoords="offset points", size=8, color=colour
        )
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.margins(0.12)


def draw_last_tackle(choices: pl.DataFrame, teams: pl.DataFrame, caption: str, path: Path) -> None:
    with _page("The last tackle", caption, path, 5.2) as figure:
        bars, sides = figure.subplots(1, 2)
        zones = choices["zone"].cast(str).unique(maintain_order=True).to_list()
        done = dict.fromkeys(zones, 0.0)
        for choice, colour in _CHOICES.items():
            rows = choices.filter(choice=choice).select(pl.col("zone").cast(str), "share", "points")
            for index, (zone, share, points) in enumerate(rows.rows()):
                label = "" if index else choice.replace("_", " ")
                bar = bars.barh(
                    zones.index(zone), share, left=done[zone], color=colour, label=label
                )
                words = f"{share:.0%}\n{points:.2f} pts" if share > 0.13 else ""
                bars.bar_label(
                    bar, [words], label_type="center", color="w" if choice == "run" else "k"
                )
                done[zone] += share
        bars.set_yticks(range(len(zones)), zones)
        bars.set(title="Choices, and the set's points after each", xticks=[], xlim=(0, 1))
        bars.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4, frameon=False, fontsize=8)
        # A file without kicks tells no choices.
        across = "run_share" if teams["run_share"].count() else "plays"
        _named_points(sides, teams, across, "points_over_expected")
        sides.set(
            title="Inside the 20",
            xlabel=across.replace("_", " "),
            ylabel="points over expected, a play",
        )


def draw_metres(cells: pl.DataFrame, caption: str, path: Path) -> None:
    with _page("Expected metres of the next carry", caption, path, 7.6) as figure:
        axes = figure.subplots()
        metres = cells.pivot("x", index="y", values="metres").drop("y").to_numpy()
        field = (0, FIELD_LENGTH_M, 0, FIELD_WIDTH_M)
        # The line cuts every carry short, which would leave no colours for the rest of the field.
        least = float(np.quantile(metres, 0.12))
        shown = axes.imshow(
            metres, "YlGn", origin="lower", extent=field, vmin=least, interpolation="bilinear"
        )
        lines = range(10, FIELD_LENGTH_M, 10)
        axes.vlines(lines, 0, FIELD_WIDTH_M, color="white", linewidth=0.8)
        for x, y, value in cells.filter(pl.col("x") % 10 == 5, pl.col("y") % 10 == 5)[:, :3].rows():
            ink = "white" if value - least > 0.65 * (metres.max() - least) else "black"
            axes.text(x, y, f"{value:.1f}", ha="center", va="center", size=9, color=ink)
        axes.set_xticks(lines, list(map(place, lines)))
        axes.set(xlabel="the attack runs to the right", ylabel="metres from a touchline")
        figure.colorbar(shown, label="metres", shrink=0.7, extend="min")
