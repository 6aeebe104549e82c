"""Rows of figures as aligned text."""

from collections.abc import Mapping, Sequence

from gainline.console import printable
from models.rounding import rounded


def print_table(title: str, rows: Sequence[Mapping[str, object]], digits: int = 2) -> None:
    """The first row's keys are the headings. Text is set left, and figures right."""
    print("\n" * title.startswith("\n") + printable(title.removeprefix("\n")))
    columns = []
    for name in rows[0] if rows else ():
        cells = [printable(name).replace("_", " "), *(_cell(row[name], digits) for row in rows)]
        align = str.ljust if any(isinstance(row[name], str) for row in rows) else str.rjust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    for line in zip(*columns, strict=True):
        print("  ".join(line).rstrip())


def _cell(value: object, digits: int) -> str:
    if isinstance(value, float):
        return f"{rounded(value, digits):.{digits}f}"
    text = "-" if value is None else printable(value)
    # Our own labels, such as fair_catch, are in lower case, and names are not.
    return text.replace("_", " ") if text.islower() else text
