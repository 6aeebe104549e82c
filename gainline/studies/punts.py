"""`gainline analyze punts`: the punt paper's studies, on the Big Data Bowl's files."""

from argparse import Namespace

import polars as pl

from gainline.console import Problems, progress
from gainline.output_paths import make_folder
from gainline.studies.output import draw, give_tables, print_titled
from gainline.training_input import require_train_extra

_DIGITS = 4
_TITLES = {
    "choices": "Landing yard line and net yards from there, by the kickers' snap and the choice",
    "bail_lines": "The yard line inside which bailing nets more",
    "returners": "Returners on difficult punts, with 95% intervals",
    "teams": "Teams on difficult punts, with 95% intervals",
    "classifiers": "Calling zero or loss, in five folds by game",
    "plays": "The chance of zero or loss on the mapped plays",
}


def run(options: Namespace) -> None:
    require_train_extra("this study")
    from training.punts.study.tables import study_tables

    make_folder(options.out)
    with progress("studying punts", 1, always=True):
        tables = {
            name: table.with_columns(pl.col(pl.Float64).round(_DIGITS))
            for name, table in study_tables(options.data, options.play, Problems()).items()
        }
    draw(options, tables)
    give_tables({}, tables, lambda: print_titled(tables, _TITLES), options)
