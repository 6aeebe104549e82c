"""The options of `analyze`."""

import argparse
from pathlib import Path

from gainline.options.analyze_punts import add_punts_study
from gainline.options.analyze_runs import add_runs_study
from gainline.options.ratings import add_complementary, add_rush_pass
from gainline.options.rugby import add_rugby_studies
from gainline.options.shared import add_models, add_situation


def add_analyze(parser: argparse.ArgumentParser) -> None:
    studies = parser.add_subparsers(dest="study", required=True, metavar="STUDY")
    chart = studies.add_parser("fourth-down", help="go, punt or kick, at every spot and distance")
    add_situation(chart, {})
    chart.add_argument("--json", action="store_true", help="print every cell as JSON")
    chart.add_argument("--out", type=Path, metavar="FILE", help="draw a .pdf, .png or .svg page")
    add_models(chart)
    add_rush_pass(studies.add_parser("rush-pass", help="which better tells who will win"))
    add_complementary(
        studies.add_parser("complementary", help="what a defence does for an offence")
    )
    add_rugby_studies(studies)
    add_punts_study(
        studies.add_parser("punts", help="the punt paper's studies; needs the train extra")
    )
    add_runs_study(
        studies.add_parser("runs", help="the run paper's studies; needs the train extra")
    )
