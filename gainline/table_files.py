"""Writes a table for the user, as parquet or as CSV that is safe to open in a spreadsheet."""

from io import BytesIO
from pathlib import Path

import polars as pl

from gainline.spreadsheet_text import FORMULA_START, PLAIN_NUMBER
from models.errors import UserError
from streams.whole_file import write_whole


def write_table(frame: pl.DataFrame, path: Path) -> None:
    content = BytesIO()
    if path.suffix.lower() == ".parquet":
        frame.write_parquet(content)
    else:
        as_csv_text(frame).write_csv(content)
    try:
        write_whole(path, content.getvalue())
    except OSError as error:
        raise UserError(f"cannot write {path}: {error}") from error


def as_csv_text(frame: pl.DataFrame) -> pl.DataFrame:
    """With an apostrophe before any text that a spreadsheet would run as a formula."""
    text = pl.col(pl.String)
    would_run = text.str.contains(FORMULA_START) & ~text.str.contains(PLAIN_NUMBER)
    return frame.with_columns(pl.when(would_run).then("'" + text).otherwise(text).name.keep())
