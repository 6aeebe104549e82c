"""The options of rugby league's situations and studies."""

import argparse
from pathlib import Path
from typing import Any

from gainline.options.shared import add_models, add_seasons

_CONTEXT = {
    "home-team": "for its ratings and embedding (an average side)",
    "away-team": "(an average side)",
    "home-players-off": "in the sin bin (0)",
    "away-players-off": "(0)",
}
_OF_A_MAP = {
    "period": "1 or 2 (1)",
    "clock": "left in the half, as M:SS or seconds (40:00)",
    "possession": "home or away (home)",
    "home-score": "(0)",
    "away-score": "(0)",
    "season": "(the latest)",
}
_BALL = {
    "tackle": "made so far in the set, 0 to 5",
    "x": "metres from the attack's own line",
    "y": "metres from a touchline (unknown)",
}


def add_rugby_situation(parser: argparse.ArgumentParser, fields: dict[str, str] = _BALL) -> None:
    situation = parser.add_argument_group("rugby league (--league nrl)")
    for name, summary in (fields | _CONTEXT).items():
        situation.add_argument(f"--{name}", metavar="X", help=summary)
    situation.add_argument("--back-to-back", action="store_true", default=None)


def add_rugby_studies(studies: Any) -> None:
    dvoa = studies.add_parser("rugby-dvoa", help="attack and defence, by round and by zone")
    last = studies.add_parser("rugby-last-tackle", help="choices, and points over expected")
    metres = studies.add_parser("rugby-metres", help="the expected-metres map for a context")
    simulator = studies.add_parser("rugby-simulator", help="its totals beside the real ones")
    for study in (dvoa, last):
        study.add_argument(
            "files", nargs="+", type=Path, metavar="FILE", help="tackles, or the word nrl-season"
        )
        add_seasons(study)
    dvoa.add_argument("--team", help="the one to show by round and zone (the best)")
    add_rugby_situation(metres, {"tackle": "made so far in the set, 0 to 5 (1)"} | _OF_A_MAP)
    metres.set_defaults(tackle="1")
    simulator.add_argument("--planted", action="store_true", help="also test the method: 2 minutes")
    simulator.add_argument("--seed", type=int, default=0)
    for study in (dvoa, last, metres, simulator):
        study.add_argument("--json", action="store_true", help="print every table as JSON")
    for study in (dvoa, last, metres):
        study.add_argument(
            "--out", type=Path, metavar="FILE", help="draw a .pdf, .png or .svg page"
        )
        add_models(study)
