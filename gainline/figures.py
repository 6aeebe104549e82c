"""The look that every plot shares, and how one is saved."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from gainline.console import note
from gainline.output_paths import writing_to

_DOTS_PER_INCH = 110


def styled() -> AbstractContextManager[None]:
    """A name from a file stays text, even with dollar signs in it."""
    return rc_context(
        {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    )


def save_figure(figure: Figure, path: Path, dots_per_inch: int = _DOTS_PER_INCH) -> None:
    with writing_to(path):
        figure.savefig(path, dpi=dots_per_inch)


def save_figures(figures: Iterable[tuple[str, Figure]], folder: Path) -> None:
    """`figures` is a generator, so that each is made in the shared style."""
    names = []
    with styled():
        for name, figure in figures:
            names.append(f"{name}.png")
            save_figure(figure, folder / names[-1])
    note(f"drew {', '.join(names)} in {folder}")
