"""NFL clubs that sources spell in more than one way."""

from engine.events import Side

_ALIASES = {
    "ARZ": "ARI",
    "BLT": "BAL",
    "CLV": "CLE",
    "HST": "HOU",
    "JAC": "JAX",
    "LAR": "LA",
    "SL": "LA",
    "STL": "LA",
    "OAK": "LV",
    "SD": "LAC",
    "WSH": "WAS",
}


def franchise(code: str) -> str:
    upper = code.upper()
    return _ALIASES.get(upper, upper)


def side_of(code: str | None, home_team: str, away_team: str) -> Side | None:
    """None for a code that is neither side's: it is never taken for the opponent."""
    if code is None:
        return None
    if code == home_team or franchise(code) == franchise(home_team):
        return "home"
    return "away" if franchise(code) == franchise(away_team) else None
