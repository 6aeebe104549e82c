"""Reads ids as text, even those that a spreadsheet took for numbers and wrote as 2,690."""

from collections.abc import Mapping, Sequence

import polars as pl

from replay.cells import ColumnType
from replay.files import Report
from replay.tables import Table

_GROUPED = r"^\d{1,3}([,.'\s]\d{3})+$"


def select_with_ids(
    table: Table, ids: Sequence[str], others: Mapping[str, ColumnType], report: Report
) -> pl.DataFrame:
    as_text = table.select(dict.fromkeys(ids, str), lambda problem: None)
    types: dict[str, ColumnType] = {
        name: int if as_text[name].str.contains(_GROUPED).any() else str for name in ids
    }
    return table.select({**types, **others}, report).with_columns(pl.col(ids).cast(pl.String))
