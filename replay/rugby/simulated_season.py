"""A simulated competition, whose made-up teams have planted strengths."""

from collections.abc import Iterator, Mapping
from random import Random

from engine.events import GameInfo
from replay.rugby.simulated_match import SimulatedMatch, Strength

_TEAMS, _ROUNDS = 16, 24
_STRENGTH_SD = 0.17


def planted_strengths(seed: int) -> dict[str, Strength]:
    random = Random(seed)
    return {
        f"Sim {chr(ord('A') + index)}": Strength(
            random.gauss(0, _STRENGTH_SD), random.gauss(0, _STRENGTH_SD)
        )
        for index in range(_TEAMS)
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
