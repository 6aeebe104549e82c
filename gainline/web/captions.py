"""The words, names, colours and percentages that every page and graphic shows for an update."""

import csv
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import msgspec
from msgspec import Struct

from engine.rugby.rules import HALVES
from engine.rugby.updates import AnyState, RugbyState
from engine.rules import PERIOD_S, REGULATION_PERIODS
from engine.updates import State
from gainline import wording
from gainline.console import printable
from models.rugby.scenes import HALF_S
from models.team_names import listed_team

# How many periods regulation has, and how long each is.
_FOOTBALL = REGULATION_PERIODS, PERIOD_S
_REGULATION = {"nfl": _FOOTBALL, "cfb": _FOOTBALL, "nrl": (HALVES, HALF_S)}
_PLAIN_COLOURS = {"home": "#1f6fd6", "away": "#d9662b"}
_STATUS_WORDS = {"halftime": "Half-time", "final": "Final"}
_state_decoders: dict[str, msgspec.json.Decoder[Any]] = {
    league: msgspec.json.Decoder(RugbyState if league == "nrl" else State) for league in _REGULATION
}


class ThreeChances(Protocol):
    @property
    def home(self) -> float: ...
    @property
    def away(self) -> float: ...
    @property
    def tie(self) -> float: ...


class Team(Struct):
    code: str
    name: str
    color: str


def read_state(league: str, json: bytes) -> AnyState:
    state: AnyState = _state_decoders[league].decode(json)
    return state


def of_state(state: AnyState) -> dict[str, Any]:
    under_way = state.status == "in_progress"
    # With no phase the terminal says what the feed lacks, which is nothing to put on air.
    is_placed = under_way and (state.phase is not None or isinstance(state, RugbyState))
    status = _STATUS_WORDS.get(state.status, state.status.capitalize())
    return {
        "clock": clock(state) if under_way else status,
        "play_clock": clock(state),
        "situation": wording.situation(state) if is_placed else "",
        "played": share_played(state),
    }


def clock(state: AnyState) -> str:
    return " ".join(wording.clock(state).split())


def share_played(state: AnyState) -> float | None:
    """Of regulation. None where the clock does not say."""
    periods, period_s = _REGULATION[state.league]
    if state.period is None or state.period > periods or state.clock_s is None:
        return None
    return round((state.period - state.clock_s / period_s) / periods, 4)


def tension(state: AnyState, chances: ThreeChances) -> float:
    """From 0 to 1: how close the game is, counting for three times as much by the end."""
    if state.status in ("scheduled", "final"):
        return 0.0
    periods, _ = _REGULATION[state.league]
    played = share_played(state)
    lateness = min(((state.period or 1) - 0.5) / periods, 1) if played is None else played
    return round((1 - abs(chances.home - chances.away)) * (1 + 2 * lateness) / 3, 3)


def percents(chances: ThreeChances) -> dict[str, int]:
    """Whole numbers that add to 100. Only what is certain reads 100, and a side that can still
    win never reads 0."""
    least_home, least_away = int(chances.home > 0), int(chances.away > 0)
    tie = min(round(100 * chances.tie), 100 - least_home - least_away)
    if chances.tie > 0 and least_home + least_away == 1:
        tie = max(tie, 1)
    share = chances.home / (chances.home + chances.away or 1)
    home = min(max(round((100 - tie) * share), least_home), 100 - tie - least_away)
    return {"home": home, "away": 100 - tie - home, "tie": tie}


def teams(state: AnyState) -> dict[str, Team]:
    return {
        "home": _team(state, "home", state.home_name, state.home_color),
        "away": _team(state, "away", state.away_name, state.away_color),
    }


def _team(state: AnyState, side: str, name: str | None, colour: str | None) -> Team:
    code = wording.team(state, side)
    listed = _colours().get((state.league, listed_team(state.league, code) or ""))
    return Team(code, printable(name or code), colour or listed or _PLAIN_COLOURS[side])


@cache
def _colours() -> dict[tuple[str, str], str]:
    """For feeds that give none."""
    lines = (Path(__file__).parent / "team_colours.csv").read_text(encoding="utf-8").splitlines()
    return {(league, team): colour for league, team, colour in csv.reader(lines[1:])}
