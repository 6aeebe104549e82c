"""Which side a table's code for a team stands for."""

from engine.events import Side
from models.teams import franchise


def side_of(code: str | None, home_team: str, away_team: str) -> Side | None:
    """None for a code that is neither side's: it is never taken for the opponent."""
    if code is None:
        return None
    if code == home_team or franchise(code) == franchise(home_team):
        return "home"
    return "away" if franchise(code) == franchise(away_team) else None
