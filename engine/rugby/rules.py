"""The NRL's rules, as tables by season."""

from functools import cache
from math import inf

from msgspec import Struct

from engine.rules import in_force
from models.rugby.features import SIX_AGAIN_SINCE
from models.rugby.scenes import HALF_S

HALVES = 2
EXTRA_PERIOD_S = 300
LAST_TIMED_PERIOD = 4
SIN_BIN_S = 600

# Each table maps the first season of a rule to its value.
_EXTRA_TIME = {0: False, 2003: True}
_FINALS_PLAY_OUT = {0: False, 2016: True}
_ZERO_TACKLE_FROM_20 = {0: False, 2014: True}
_ZERO_TACKLE_AFTER_KNOCK_ON = {0: True, 2026: False}
_SIX_AGAIN_FROM_X = {0: inf, SIX_AGAIN_SINCE: 0, 2022: 40, 2026: 20}
_MOST_FOR_A_FIELD_GOAL = {0: 1, 2021: 2}


class RugbyRules(Struct, frozen=True):
    draws_stand: bool
    # The first period in which the next score wins. None where a level match is simply drawn.
    golden_point_from: int | None
    # After a 20 m restart, and after one that follows the attack's knock-on in goal.
    zero_tackle_from_20: bool
    zero_tackle_after_knock_on: bool
    # Nearer the attack's own line than this, a ruck infringement is a penalty.
    six_again_from_x: float
    most_for_a_field_goal: int

    def is_golden_point(self, period: int) -> bool:
        return self.golden_point_from is not None and period >= self.golden_point_from

    def has_clock(self, period: int) -> bool:
        """A final's golden point goes on until someone scores."""
        return self.draws_stand or not self.is_golden_point(period)

    def ends_match(self, period: int, lead: int) -> bool:
        """Whether the end of that period is the end of the match."""
        if period < HALVES:
            return False
        if lead:
            return period != HALVES + 1 or self.is_golden_point(period)
        return self.draws_stand and (self.golden_point_from is None or period >= LAST_TIMED_PERIOD)


@cache
def rugby_rules(season: int, postseason: bool = False, preseason: bool = False) -> RugbyRules:
    golden_point_from = HALVES + 1 if in_force(_EXTRA_TIME, season) and not preseason else None
    if postseason:
        golden_point_from = 1 + (
            LAST_TIMED_PERIOD if in_force(_FINALS_PLAY_OUT, season) else HALVES
        )
    return RugbyRules(
        draws_stand=not postseason,
        golden_point_from=golden_point_from,
        zero_tackle_from_20=in_force(_ZERO_TACKLE_FROM_20, season),
        zero_tackle_after_knock_on=in_force(_ZERO_TACKLE_AFTER_KNOCK_ON, season),
        six_again_from_x=in_force(_SIX_AGAIN_FROM_X, season),
        most_for_a_field_goal=in_force(_MOST_FOR_A_FIELD_GOAL, season),
    )


def period_length_s(period: int) -> int:
    return HALF_S if period <= HALVES else EXTRA_PERIOD_S


def elapsed_s(period: int, clock_s: float) -> float:
    """Of match time, since the kickoff."""
    return min(period, HALVES) * HALF_S + max(period - HALVES, 0) * EXTRA_PERIOD_S - clock_s
