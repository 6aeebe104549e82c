"""Writes a table for the user, as parquet or as CSV that is safe to open in a spreadsheet."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from gainline.spreadsheet_text import FORMULA_START, PLAIN_NUMBER
from models.errors import UserError


def check_table_path(path: Path, inputs: Iterable[Path]) -> None:
    check_output_path(path, (".parquet", ".csv"), inputs)


def check_output_path(
    path: Path, endings: Sequence[str], inputs: Iterable[Path] = (), option: str = "--out"
) -> None:
    """Before the work, so that none is wasted."""
    if path.suffix.lower() not in endings:
        raise UserError(
            f"{option} takes a name that ends in {' or '.join(endings)}, not {path.name!r}"
        )
    if not path.parent.is_dir():
        raise UserError(f"{option}: there is no folder {path.parent}")
    if path.resolve() in (each.resolve() for each in inputs):
        raise UserError(f"{option} would overwrite the input {path}")


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot write to {folder}: {error.strerror}") from error


def make_folder(folder: Path | None) -> None:
    """Before the work, so that none is wasted."""
    if folder:
        with writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)


def write_table(frame: pl.DataFrame, path: Path) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        if path.suffix.lower() == ".parquet":
            frame.write_parquet(partial)
        else:
            as_csv_text(frame).write_csv(partial)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise UserError(f"cannot write {path}: {error}") from error


def as_csv_text(frame: pl.DataFrame) -> pl.DataFrame:
    """With an apostrophe before any text that a spreadsheet would run as a formula."""
    text = pl.col(pl.String)
    would_run = text.str.contains(FORMULA_START) & ~text.str.contains(PLAIN_NUMBER)
    return frame.with_columns(pl.when(would_run).then("'" + text).otherwise(text).name.keep())
