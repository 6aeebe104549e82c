"""How the papers' studies give out what they find."""

from argparse import Namespace
from collections.abc import Callable, Mapping
from importlib import import_module

import msgspec
import polars as pl

from gainline.console import note
from gainline.table_files import write_table
from gainline.text_tables import print_table

Tables = Mapping[str, pl.DataFrame]


def draw(options: Namespace, *drawn_from: object) -> None:
    """A study's plots are the `figures` of the module named for it, which loads only if needed.

    It comes before any printing, so that a reader that stops early, such as `head`, loses no file.
    """
    if options.out:
        from gainline.figures import save_figures

        plots = import_module(f"gainline.studies.{options.study.replace('-', '_')}_plots")
        save_figures(plots.figures(*drawn_from), options.out)


def give_tables(
    about: Mapping[str, object], tables: Tables, print_text: Callable[[], None], options: Namespace
) -> None:
    if options.out:
        for name, table in tables.items():
            write_table(table, options.out / f"{name}.csv")
        note(f"wrote {len(tables)} tables in {options.out}")
    if options.json:
        rows = {name: table.to_dicts() for name, table in tables.items()}
        print(msgspec.json.encode({**about, "tables": rows}).decode())
    else:
        print_text()


def print_titled(tables: Tables, titles: Mapping[str, str]) -> None:
    """A table with no title is the points of a plot."""
    for place, name in enumerate(filter(tables.__contains__, titles)):
        print_table("\n" * bool(place) + titles[name], tables[name].to_dicts(), digits=3)
