"""Tables as people save them: parquet or delimited text, gzipped or not, told apart by content."""

import csv
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from replay.cells import ColumnType, typed_columns
from replay.files import InputError, Report, UnknownFormatError, read_content

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_LINES = 50
_HEADER_WITHIN_BYTES = 1 << 19
_COLUMN_NAME = re.compile(r"[a-z][a-z0-9_]*")
# Every table of plays has one of these, and no title is likely to.
_TELLING_NAMES = {"down", "play_id", "playid", "tackle"}
_SURPLUS = "surplus cell"
_BLANKS = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-"]
_PROBLEMS_SHOWN_PER_COLUMN = 3


@dataclass(frozen=True)
class Table:
    path: Path
    # Lower-case names with underscores, to the names as the file spells them.
    columns: Mapping[str, str]
    _read: Callable[[list[str]], pl.DataFrame]
    _separator: str | None = None

    def require(self, names: Collection[str], layout: str) -> None:
        if missing := [name for name in names if name not in self.columns]:
            raise InputError(f"{self.path} lacks columns that {layout} needs: {', '.join(missing)}")

    def spelling(self, names: Collection[str]) -> "Table":
        """With those names for the columns that differ from them only in word breaks."""
        wanted = {name.replace("_", ""): name for name in names}
        columns = {wanted.get(name.replace("_", ""), name): c for name, c in self.columns.items()}
        return replace(self, columns=columns)

    def with_columns(self, columns: Mapping[str, str]) -> "Table":
        """With a reader's own names for the columns as the file spells them."""
        return replace(self, columns=columns)

    def select(
        self, types: Mapping[str, ColumnType], report: Report, *, drop_bad_rows: bool = False
    ) -> pl.DataFrame:
        """Those columns, with those types, and `row`, which counts from the header.

        An absent column is all null. A cell that is not of its type is reported, and is made null
        or costs its row.
        """
        present = {self.columns[name]: name for name in types if name in self.columns}
        with _naming_the_file(self.path):
            raw = self._read(list(present)).rename(present)
        raw = (
            raw.with_columns(_blank_to_null(pl.col(pl.String)))
            .with_columns(pl.col(pl.Float32, pl.Float64).fill_nan(None))
            .with_row_index("row", offset=1)
            .filter(pl.any_horizontal(pl.exclude("row").is_not_null()))
            .with_columns(pl.lit(None).alias(name) for name in types if name not in self.columns)
        )
        if _SURPLUS in raw.columns:
            for row in raw.drop_nulls(_SURPLUS)["row"]:
                report(f"{self.path}, row {row} is left out: it has more cells than the header")
            raw = raw.filter(pl.col(_SURPLUS).is_null())
        typed = raw.select("row", *typed_columns(raw, types, self._separator == ";"))
        bad = pl.repeat(False, typed.height, eager=True)
        for name, wanted in types.items():
            if typed[name].null_count() > raw[name].null_count():
                self._report_cells(raw.filter(typed[name].is_null()), name, wanted, report)
                bad |= typed[name].is_null() & raw[name].is_not_null()
        return typed.filter(~bad) if drop_bad_rows else typed

    def _report_cells(
        self, rows: pl.DataFrame, name: str, wanted: ColumnType, report: Report
    ) -> None:
        cells = rows.select("row", name).drop_nulls()
        expected = {int: "a whole number", float: "a number", bool: "true or false"}[wanted]
        for row, value in cells.head(_PROBLEMS_SHOWN_PER_COLUMN).rows():
            report(f"{self.path}, row {row}: {name} is {str(value)[:40]!r}, not {expected}")
        if (more := cells.height - _PROBLEMS_SHOWN_PER_COLUMN) > 0:
            report(f"{self.path}: {more} more cells of {name} are not {expected}")


def open_table(path: Path, content: bytes | None = None) -> Table:
    data = read_content(path) if content is None else content
    with _naming_the_file(path):
        if data.startswith(b"PAR1"):
            names = list(pl.read_parquet_schema(data))
            return Table(
                path, _by_plain_name(path, names), lambda c: pl.read_parquet(data, columns=c)
            )
        return _open_delimited(path, data)


def _open_delimited(path: Path, data: bytes) -> Table:
    lines = data[:_HEADER_WITHIN_BYTES].splitlines(keepends=True)[:_HEADER_WITHIN_LINES]
    # The header is the line, and the separator the one, that look most like a row of column names.
    best, offset, separator, names, line_end = (False, 0), 0, ",", [""], "\n"
    line_offset = 0
    for line in lines:
        text = line.decode("utf-8-sig", errors="replace")
        line_offset += len(line)
        for candidate in _SEPARATORS if "\0" not in text else ():
            cells = next(csv.reader([text], delimiter=candidate), [])
            plain = {name for name in map(_plain, cells) if _COLUMN_NAME.fullmatch(name)}
            if (likeness := (bool(plain & _TELLING_NAMES), len(plain))) > best:
                best, offset, separator, names = likeness, line_offset, candidate, cells
                line_end = "\r" if text.endswith("\r") else "\n"
    if best[1] < 2:
        raise UnknownFormatError(
            f"{path} is not parquet, and has no header row in UTF-8 text in its first "
            f"{_HEADER_WITHIN_LINES} lines. From a spreadsheet, save it as CSV UTF-8."
        )

    def read(wanted: list[str]) -> pl.DataFrame:
        positions = {str(names.index(name)): name for name in wanted} | {str(len(names)): _SURPLUS}
        # A header of our own, so that blank or repeated names elsewhere in the row do no harm.
        header = (separator.join(map(str, range(len(names) + 1))) + line_end).encode()
        frame = pl.read_csv(
            header + data[offset:],
            columns=sorted(positions, key=int),
            separator=separator,
            eol_char=line_end,
            infer_schema=False,
            encoding="utf8-lossy",
            truncate_ragged_lines=True,
        )
        return frame.rename(positions)

    return Table(path, _by_plain_name(path, names), read, separator)


def _plain(name: str) -> str:
    return re.sub(r"[\s.\-]+", "_", name.strip().lower())


def _by_plain_name(path: Path, names: list[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for name in names:
        if _plain(name) in columns and _plain(name):
            # Prose with commas in it repeats itself too.
            kind = InputError if _TELLING_NAMES & {*map(_plain, names)} else UnknownFormatError
            raise kind(f"{path} has two columns named {name!r}: remove or rename one")
        columns[_plain(name)] = name
    return columns


def _blank_to_null(text: pl.Expr) -> pl.Expr:
    stripped = text.str.strip_chars()
    return pl.when(~stripped.str.to_lowercase().is_in(_BLANKS)).then(stripped).name.keep()


@contextmanager
def _naming_the_file(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, csv.Error, OSError) as error:
        cause = str(error).splitlines()[0][:200]
        hint = (
            " (look for a quotation mark that is not closed)" if "could not parse" in cause else ""
        )
        raise InputError(f"cannot read {path}: {cause}{hint}") from error
