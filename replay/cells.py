"""A table's cells as the types that a reader wants, however a spreadsheet has spelt them."""

from collections.abc import Mapping

import polars as pl

ColumnType = type[str] | type[int] | type[float] | type[bool]

_TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_ROWS_SEARCHED_FOR_A_DECIMAL_MARK = 5000
# Not all of NFKC, which would read a footnote's raised digit as part of the number.
_FROM_FULL_WIDTH = {chr(code + 0xFEE0): chr(code) for code in range(ord("!"), ord("~") + 1)}


def typed_columns(
    raw: pl.DataFrame, types: Mapping[str, ColumnType], semicolons: bool
) -> list[pl.Expr]:
    """A cell that is not of its type becomes null."""
    written = [name for name in types if types[name] is not str and raw.schema[name] == pl.String]
    decimal = _decimal_mark(raw.select(written), "," if semicolons else ".")
    columns = []
    for name, wanted in types.items():
        column = pl.col(name)
        if wanted is str:
            # An id that passed through a float column comes back as 44.0.
            columns.append(column.cast(pl.String).str.replace(r"^(-?\d+)[.,]0+$", "${1}"))
            continue
        number = column.cast(pl.Float64, strict=False)
        # Most files are plain, and telling so costs far less than respelling every cell.
        if name in written and (decimal == "," or _has_other_spellings(raw[name])):
            number = _respelt(column, decimal).cast(pl.Float64, strict=False)
        columns.append(_narrowed(number, wanted).alias(name))
    return columns


def _has_other_spellings(cells: pl.Series) -> bool:
    return cells.cast(pl.Float64, strict=False).null_count() > cells.null_count()


def _decimal_mark(numbers: pl.DataFrame, usual: str) -> str:
    """1,234 could be either, but a mark before more or fewer than three digits cannot group."""
    sample = numbers.head(_ROWS_SEARCHED_FOR_A_DECIMAL_MARK).select(_half_width(pl.all()))
    commas, points = (
        sum(cells.str.contains(rf"\d[{mark}](\d{{1,2}}|\d{{4,}})\D?$").sum() for cells in sample)
        for mark in ",."
    )
    return usual if commas == points else "," if commas > points else "."


def _respelt(column: pl.Expr, decimal: str) -> pl.Expr:
    grouping = rf"[{'.' if decimal == ',' else ','}\s']"
    text = _half_width(column).str.to_lowercase().replace(_TRUTHS)
    text = text.str.replace("\u2212", "-", literal=True)
    text = text.str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")
    grouped = text.str.contains(rf"^-?[1-9]\d{{0,2}}({grouping}\d{{3}})+([{decimal}]\d*)?$")
    text = pl.when(grouped).then(text.str.replace_all(grouping, "")).otherwise(text)
    return text.str.replace(",", ".", literal=True)


def _half_width(text: pl.Expr) -> pl.Expr:
    return text.str.replace_many(_FROM_FULL_WIDTH)


def _narrowed(number: pl.Expr, wanted: ColumnType) -> pl.Expr:
    if wanted is float:
        return pl.when(number.is_finite()).then(number)
    if wanted is bool:
        return number != 0
    return pl.when(number == number.round()).then(number).cast(pl.Int64, strict=False)
