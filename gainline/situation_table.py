"""A user's table of situations, in any sport: its usable rows in, their forecasts out."""

import sys
from argparse import Namespace
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

import msgspec
import polars as pl

from gainline.console import Problems, note
from gainline.table_files import as_csv_text, write_table
from models.errors import UserError
from replay.cells import ColumnType
from replay.tables import Table

Situation = TypeVar("Situation")


def read_situations(
    table: Table,
    known: Mapping[str, ColumnType],
    outputs: Collection[str],
    parse: Callable[[dict[str, Any]], Situation],
) -> tuple[list[Situation], list[pl.Series]]:
    """Also the columns to hand back: the user's others, such as ids, and what was understood."""
    others = [name for name in table.columns if name and name not in (*known, *outputs, "row")]
    if others:
        note(f"these columns play no part in the forecast: {', '.join(others[:12])}")
    columns, problems = {n: kind for n, kind in known.items() if n in table.columns}, Problems()
    rows = table.select(columns | dict.fromkeys(others, str), problems, drop_bad_rows=True)
    situations = {}
    for fields in rows.select("row", *columns).iter_rows(named=True):
        row = fields.pop("row")
        try:
            situations[row] = parse(fields)
        except msgspec.ValidationError as error:
            problems(f"{table.path}, row {row} is left out: {error}")
    if not situations:
        raise UserError(f"{table.path} holds no usable situation")
    usable = list(situations.values())
    understood = dict.fromkeys("clock_s" if name == "clock" else name for name in columns)
    return usable, [
        *rows.filter(pl.col("row").is_in(list(situations))).select(others),
        *(pl.Series(n, [getattr(each, n) for each in usable], strict=False) for n in understood),
    ]


def write_forecasts(frame: pl.DataFrame, options: Namespace) -> None:
    if options.out:
        write_table(frame, options.out)
    elif not options.json:
        sys.stdout.write(as_csv_text(frame).write_csv())
