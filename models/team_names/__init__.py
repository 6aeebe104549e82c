"""One name for each team, however a feed or a file spells it.

Each league's CSV lists its teams' places, nicknames and codes, with `|` between alternatives. Only
whole names match, because "Alabama State" is not Alabama, nor "Wigan Warriors" the Warriors.
"""

import csv
import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

# No nickname begins with one of these, so dropping it would name another school.
_PARTS_OF_A_PLACE = frozenset({"state", "st", "tech", "a&m", "central", "southern"})
_LONGEST_NICKNAME_WORDS = 2


class _Listing(NamedTuple):
    team_of: dict[str, str]
    places_of: dict[str, tuple[str, ...]]


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Without case, accents, spaces or punctuation, and with a closing "St" spelt out."""
    spelt_out = re.sub(r"(?<=\s)st\.?\s*$", "state", name.casefold())
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", spelt_out)))


def listed_team(league: str, name: str) -> str | None:
    """None for a name that fits no listed team, or more than one."""
    return _listing(league).team_of.get(plain(name))


def team_key(league: str, name: str) -> str:
    """The same for every spelling of one team, whether or not it is listed."""
    return listed_team(league, name) or plain(name)


def keys_in_feed(league: str, code: str, full_name: str | None) -> list[str]:
    """The keys that a feed's team may have, likeliest first.

    Vendors give one code to different colleges, so a code must not contradict the full name.
    """
    if full_name is None:
        return [team_key(league, code)]
    if team := listed_team(league, full_name):
        return [team]
    if team := listed_team(league, code):
        places = _listing(league).places_of[team]
        if league == "nfl" or any(plain(name) in places for name in _without_nickname(full_name)):
            return [team]
    # A team that only the user's results have, which may name it without its nickname.
    return [plain(name) for name in (full_name, *_without_nickname(full_name), code)]


def _without_nickname(full_name: str) -> list[str]:
    words = full_name.casefold().split()
    cuts = range(len(words) - 1, max(len(words) - 1 - _LONGEST_NICKNAME_WORDS, 0), -1)
    return [" ".join(words[:cut]) for cut in cuts if words[cut] not in _PARTS_OF_A_PLACE]


@cache
def _listing(league: str) -> _Listing:
    claims, places_of = defaultdict[str, set[str]](set), {}
    text = (Path(__file__).parent / f"{league}.csv").read_text(encoding="utf-8")
    for team, *cells in list(csv.reader(text.splitlines()))[1:]:
        places, nicknames, codes = ([*filter(None, cell.split("|"))] for cell in cells)
        names = [team, *places, *codes, *(f"{p} {n}" for p in places for n in nicknames)]
        # Colleges that are not listed share the nicknames of those that are.
        for name in names if league == "cfb" else names + nicknames:
            claims[plain(name)].add(team)
        places_of[team] = tuple(map(plain, places))
    team_of = {name: teams.pop() for name, teams in claims.items() if len(teams) == 1}
    return _Listing(team_of | {plain(team): team for team in places_of}, places_of)
