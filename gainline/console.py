"""What the commands share on the terminal: problems, progress, and text that stays text."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gainline.log_lines import json_line, wants_json, without_logins

_PROBLEMS_SHOWN = 50
_WORTH_A_BAR = 2000


class _Notes(logging.Handler):
    """Writes to standard error as it is now, which a live view redirects to above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record)
        for line in [text] if wants_json() else text.splitlines():
            note(line, record.levelname.lower(), record.name)


def start_logging() -> None:
    logging.basicConfig(format="%(message)s", level=logging.WARNING, handlers=[_Notes()])
    logging.getLogger("streams").setLevel(logging.INFO)


def printable(text: object) -> str:
    """Feed text must not move the cursor or recolour the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


class Problems:
    """Reports each problem with the input, up to a screenful."""

    def __init__(self) -> None:
        self._count = 0

    def __call__(self, problem: str) -> None:
        self._count += 1
        if self._count <= _PROBLEMS_SHOWN:
            note(problem)
        elif self._count == _PROBLEMS_SHOWN + 1:
            note("there are more problems, which are not shown")


def note(text: str, level: str = "warning", logger: str = "gainline") -> None:
    if wants_json():
        print(json_line(level, logger, text), file=sys.stderr)
    else:
        print(f"gainline: {printable(without_logins(text))}", file=sys.stderr)


@contextmanager
def progress(label: str, total: int, *, always: bool = False) -> Iterator[Callable[[float], None]]:
    """Yields a function that advances a bar. It shows only on a terminal, and for long work."""
    if not sys.stderr.isatty() or not (always or total >= _WORTH_A_BAR):
        yield lambda count: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda count: bar.advance(task, count)
