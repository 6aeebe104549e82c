"""`gainline analyze punts`: the punt paper's studies, on the Big Data Bowl's files."""

from argparse import Namespace
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

import msgspec
import polars as pl

from gainline.console import Problems, note, printable, progress
from gainline.table_files import write_table, writing_to
from models.errors import UserError

_DIGITS = 4
# The other tables are the points of the plots.
_TITLES = {
    "choices": "Landing yard line and net yards from there, by the kickers' snap and the choice",
    "bail_lines": "The yard line inside which bailing nets more",
    "returners": "Returners on difficult punts, with 95% intervals",
    "teams": "Teams on difficult punts, with 95% intervals",
    "classifiers": "Calling zero or loss, in five folds by game",
    "plays": "The chance of zero or loss on the mapped plays",
}


def run(options: Namespace) -> None:
    if not find_spec("sklearn"):
        raise UserError('this study needs the train extra: in a clone, run pip install ".[train]"')
    from training.punts.study.tables import study_tables

    if options.out:
        with writing_to(options.out):
            options.out.mkdir(parents=True, exist_ok=True)
    with progress("studying punts", 1, always=True):
        tables = {
            name: table.with_columns(pl.col(pl.Float64).round(_DIGITS))
            for name, table in study_tables(options.data, options.play, Problems()).items()
        }
    if options.json:
        rows = {name: table.to_dicts() for name, table in tables.items()}
        print(msgspec.json.encode({"tables": rows}).decode())
    else:
        _print(tables)
    if options.out:
        _write(tables, options.out)


def _print(tables: Mapping[str, pl.DataFrame]) -> None:
    for name in filter(tables.__contains__, _TITLES):
        text = pl.col(pl.String).map_elements(printable, pl.String)
        with pl.Config(
            tbl_formatting="NOTHING",
            tbl_rows=-1,
            tbl_cols=-1,
            tbl_width_chars=-1,
            float_precision=3,
            tbl_hide_column_data_types=True,
            tbl_hide_dataframe_shape=True,
        ):
            print(f"{_TITLES[name]}\n{tables[name].with_columns(text)}\n")


def _write(tables: Mapping[str, pl.DataFrame], folder: Path) -> None:
    from matplotlib import rc_context

    from gainline.studies.punts_plots import figures

    for name, table in tables.items():
        write_table(table, folder / f"{name}.csv")
    drawn = []
    # A name from a file stays text, even with dollar signs in it.
    with rc_context({"text.parse_math": False}):
        for name, figure in figures(tables):
            drawn.append(f"{name}.png")
            with writing_to(folder):
                figure.savefig(folder / drawn[-1], dpi=100)
    note(f"wrote {len(tables)} tables, and drew {', '.join(drawn)}, in {folder}")
