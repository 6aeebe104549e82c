"""Which side an id or a name stands for. One that is neither's is never taken for the opponent."""

import re
import unicodedata
from functools import lru_cache

from engine.events import Side
from models.teams import franchise
from streams.espn.shapes import Spot, Team

_COLLEGE_NAME = {
    "connecticut": "uconn",
    "massachusetts": "umass",
    "tennmartin": "utmartin",
    "utsanantonio": "utsa",
}


class Sides:
    def __init__(self, home: Team, away: Team, league: str) -> None:
        self.college = league == "cfb"
        self._home, self._away = home, away
        self._by_id: dict[int | None, Side] = {home.id: "home", away.id: "away"}

    def at(self, spot: Spot | None) -> Side | None:
        return self._by_id.get(spot.team.id) if spot and spot.team else None

    def named(self, name: str) -> Side | None:
        home, away = (_likeness(name[:64], team, self.college) for team in (self._home, self._away))
        return None if home == away else "home" if home > away else "away"


@lru_cache(maxsize=4096)
def _likeness(name: str, team: Team, college: bool) -> int:
    """3 for one of the team's names, 2 for a shortening of one, 1 for a longer form."""
    said, code = _letters(name), _letters(team.abbreviation)
    names = [_letters(text) for text in (team.location, team.display_name, team.nickname)]
    if not said:
        return 0
    if said in (code, _letters(team.name), *names):
        return 3
    if not college:
        # The league's scorers write the play text, with their own codes.
        return 3 * (franchise(said) == franchise(code))
    if _COLLEGE_NAME.get(said) in names or any(_shortens(said, known) for known in names):
        return 2
    return int(any(known and said.startswith(known) for known in names))


def _letters(text: str | None) -> str:
    spelt_out = re.sub(r"\bst\b\.?$", "state", (text or "").lower())
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", spelt_out))


def _shortens(short: str, full: str) -> bool:
    """As "westrnkentucky" or "gasouthern" does: the same letters in order, with some left out."""
    rest = iter(full)
    return len(short) > 2 and short[:1] == full[:1] and all(letter in rest for letter in short)
