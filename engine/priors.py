"""What a game's forecasts start from: its betting line, else the teams' ratings, else nothing."""

from msgspec.structs import replace

from engine.events import GameInfo
from engine.state import Setup
from models.bundle import Models
from models.ratings.dated import Fixture, Prior


def rated_prior(league: str, info: GameInfo | None, models: Models) -> Prior | None:
    """None in the preseason, or another competition: those are not the players who were rated."""
    ratings = models.ratings.get(league)
    if ratings is None or info is None or info.preseason or info.other_competition:
        return None
    return ratings.prior(Fixture(*(getattr(info, name) for name in Fixture._fields)))


def with_prior(setup: Setup, models: Models) -> Setup:
    if models.ignores_lines:
        setup = replace(setup, spread=None, total=None)
    return replace(setup, ratings=rated_prior(setup.league, setup.info, models))
