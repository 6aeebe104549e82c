"""The simulator's totals beside the real ones that it is set to match."""

from collections import Counter
from statistics import fmean, pstdev
from typing import NamedTuple

from engine.events import GameInfo
from replay.rugby.simulated_match import SimulatedMatch

SEASON = 2025
# For a team in a match of 2025, from Champion Data's totals.
_REAL_TOTALS = {
    "points": 23.1,
    "tries": 4.01,
    "sets": 39.5,
    "kicks": 20.9,
    "kick_metres": 695.0,
    "drop_outs": 1.19,
}
# What follows a play-the-ball, from a published table of 112,027 of them.
_REAL_SHARES = {
    "tackled": 0.748,
    "kicks": 0.148,
    "error": 0.042,
    "try": 0.0245,
    "ruck_infringement": 0.016,
    "penalty": 0.012,
    "handover": 0.007,
}


class Figure(NamedTuple):
    name: str
    real: float
    simulated: float


def calibration(matches: int, seed: int) -> list[Figure]:
    info = GameInfo(revision=0, home_team="Home", away_team="Away", season=SEASON)
    totals, gains_m = Counter[str](), []
    for number in range(matches):
        match = SimulatedMatch("sim", info, f"{seed} {number}")
        totals.update(match.totals, points=match.document.plays[-1].points)
        gains_m += match.gains_m
    return [
        *(Figure(name, real, totals[name] / matches / 2) for name, real in _REAL_TOTALS.items()),
        Figure("tries_per_set", 0.101, totals["tries"] / totals["sets"]),
        Figure("completion_rate", 0.777, totals["completed_sets"] / totals["sets"]),
        # Between play-the-balls, in the one real match that has them.
        Figure("metres_mean", 8.2, fmean(gains_m)),
        Figure("metres_sd", 5.3, pstdev(gains_m)),
        *(
            Figure(f"share_{name}", real, totals[name] / totals["play_the_balls"])
            for name, real in _REAL_SHARES.items()
        ),
    ]
