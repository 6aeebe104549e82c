"""A simulated competition, whose made-up teams have planted strengths."""

from collections.abc import Iterator, Mapping
from random import Random
from statistics import stdev

from engine.events import GameInfo
from replay.rugby.simulated_match import SimulatedMatch, Strength

_TEAMS, _ROUNDS = 16, 24
# Of the NRL's clubs in 2014-23: their mean margins' spread, less that of luck.
_REAL_SPREAD_POINTS = 6.7
# The margin that a unit of attack or defence is worth, over a simulated match.
_POINTS_PER_STRENGTH = 24.3


def planted_strengths(seed: int) -> dict[str, Strength]:
    """Scaled so that the teams are as far apart as real ones, whatever the seed."""
    random = Random(seed)
    drawn = [(random.gauss(0, 1), random.gauss(0, 1)) for _ in range(_TEAMS)]
    scale = _REAL_SPREAD_POINTS / _POINTS_PER_STRENGTH / stdev(map(sum, drawn))
    return {
        f"Sim {chr(ord('A') + index)}": Strength(attack * scale, defence * scale)
        for index, (attack, defence) in enumerate(drawn)
    }


def simulated_season(
    season: int, strengths: Mapping[str, Strength], seed: int
) -> Iterator[SimulatedMatch]:
    """A round robin, which starts again when it runs out."""
    fixed, *turning = strengths
    for week in range(1, _ROUNDS + 1):
        turning = [turning[-1], *turning[:-1]]
        teams = [fixed, *turning][:: 1 if week % 2 else -1]
        for number in range(len(teams) // 2):
            home, away = teams[number], teams[-1 - number]
            info = GameInfo(revision=0, home_team=home, away_team=away, season=season, week=week)
            game = f"sim-{season}-{week}-{number + 1}"
            yield SimulatedMatch(game, info, f"{seed} {game}", strengths)
