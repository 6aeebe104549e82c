"""The fourth-down chart as one page, which must still read when printed in black and white."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.patheffects import withStroke

from engine.decision import TOSS_UP, is_close
from gainline import wording
from gainline.figures import save_figure
from gainline.studies.fourth_down import LONGEST_DISTANCE, Chart
from models.rounding import rounded

# By advice: its name, its colour, and the paler one of a close call.
_STYLES = {
    "go": ("Go for it", "#14603a", "#4f9470"),
    "field_goal": ("Field goal", "#f0a830", "#f7cd86"),
    "punt": ("Punt", "#dfe6ee", "#f6f8fb"),
}
_LABELLED_SPOTS = range(95, 0, -5)
# Landscape, and within the margins of both Letter and A4.
_PAGE_INCHES = (11, 8.2)


def draw(chart: Chart, path: Path) -> None:
    figure = Figure(figsize=_PAGE_INCHES)
    axes = figure.add_axes((0.085, 0.15, 0.885, 0.72))
    for (distance, spot), decision in chart.cells.items():
        _, clear, close = _STYLES[str(decision.advice)]
        colour = close if is_close(decision.edge) else clear
        axes.add_patch(Rectangle((spot - 0.5, distance - 0.5), 1, 1, color=colour, linewidth=0.2))
        if spot in _LABELLED_SPOTS and decision.go_edge is not None:
            ink = "white" if decision.advice == "go" else "black"
            label = f"{rounded(100 * decision.go_edge, 1):+.1f}"
            # Outlined in its own cell's colour, since a label is wider than a yard.
            outline = [withStroke(linewidth=2, foreground=colour)]
            centred: dict[str, Any] = {
                "ha": "center",
                "va": "center",
                "size": 8,
                "path_effects": outline,
            }
            axes.text(spot, distance, label, color=ink, **centred)
    distances = range(1, LONGEST_DISTANCE + 1)
    axes.set(xlim=(99.5, 0.5), ylim=(LONGEST_DISTANCE + 0.5, 0.5))
    axes.set_xticks(range(90, 0, -10), [wording.place(spot) for spot in range(90, 0, -10)])
    axes.set_yticks(distances, [f"4th & {distance}" for distance in distances])
    axes.tick_params(labeltop=True, top=True, labelsize=10)
    axes.hlines([distance + 0.5 for distance in distances], 0.5, 99.5, color="white", linewidth=1)
    figure.suptitle(chart.title, size=15, weight="bold", y=0.955)
    keys = [
        Patch(facecolor=fill, edgecolor="grey", label=name) for name, fill, _ in _STYLES.values()
    ]
    figure.legend(
        handles=keys, loc="lower center", bbox_to_anchor=(0.5, 0.06), ncols=3, frameon=False
    )
    caption = (
        "Figures are the points of win probability gained by going for it, against the best kick. "
        f"Paler cells are within {100 * TOSS_UP:g} of a point.\n"
        "For an average kicker in average weather."
    )
    figure.text(0.5, 0.025, caption, ha="center", size=9)
    save_figure(figure, path, dots_per_inch=150)
