"""The rules of NFL and college football, as tables by season."""

from functools import cache
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from models.position import Overtime

PERIOD_S = 900
REGULATION_PERIODS = 4
TIMEOUTS_PER_HALF = 3

Value = TypeVar("Value")


# Each table maps the first season of a rule to its value.
_OVERTIME = {0: Overtime.SUDDEN_DEATH, 2012: Overtime.MODIFIED, 2025: Overtime.BOTH_POSSESS}
_POSTSEASON_OVERTIME = {
    0: Overtime.SUDDEN_DEATH,
    2010: Overtime.MODIFIED,
    2022: Overtime.BOTH_POSSESS,
}
_OVERTIME_S = {0: 900, 2017: 600}
_KICKOFF_YARDS_TO_GOAL = {0: 65, 1994: 70, 2011: 65}
_TOUCHBACK_YARDS_TO_GOAL = {0: 80, 2016: 75, 2024: 70, 2025: 65}
_FAIR_CATCH_IS_TOUCHBACK = {0: False, 2023: True, 2024: False}
_COLLEGE_FAIR_CATCH_IS_TOUCHBACK = {0: False, 2018: True}
_COLLEGE_KICKOFF_YARDS_TO_GOAL = {0: 65, 2007: 70, 2012: 65}
_COLLEGE_TOUCHBACK_YARDS_TO_GOAL = {0: 80, 2012: 75}
_COLLEGE_MUST_GO_FOR_TWO_FROM = {0: None, 1997: 3, 2021: 2}
_COLLEGE_TRIES_ONLY_FROM = {0: None, 2019: 5, 2021: 3}
_COLLEGE_LAST_NEW_TIMEOUT_IN = {0: None, 2025: 3}
LATEST_RULES_SEASON = 2026


class Rules(Struct, frozen=True):
    overtime: Overtime
    overtime_s: int
    overtime_timeouts: int
    ties_stand: bool
    kickoff_yards_to_goal: int
    touchback_yards_to_goal: int
    # On a kickoff, if it is made behind the spot of a touchback.
    fair_catch_is_touchback: bool
    # In college, the number of an overtime. None where the season had no such rule.
    must_go_for_two_from: int | None = None
    tries_only_from: int | None = None
    last_new_timeout_in: int | None = None
    plays_overtime: bool = True

    def has_clock(self, period: int) -> bool:
        return period <= REGULATION_PERIODS or self.overtime_s > 0


def rules_for(league: str, season: int, postseason: bool, preseason: bool = False) -> Rules:
    if league == "cfb":
        return college_rules(season)
    rules = nfl_rules(season, postseason)
    return replace(rules, plays_overtime=False) if preseason and season >= 2021 else rules


@cache
def college_rules(season: int) -> Rules:
    return Rules(
        overtime=Overtime.IN_ROUNDS,
        overtime_s=0,
        overtime_timeouts=1,
        ties_stand=season < 1996,
        plays_overtime=season >= 1996,
        kickoff_yards_to_goal=in_force(_COLLEGE_KICKOFF_YARDS_TO_GOAL, season),
        touchback_yards_to_goal=in_force(_COLLEGE_TOUCHBACK_YARDS_TO_GOAL, season),
        fair_catch_is_touchback=in_force(_COLLEGE_FAIR_CATCH_IS_TOUCHBACK, season),
        must_go_for_two_from=in_force(_COLLEGE_MUST_GO_FOR_TWO_FROM, season),
        tries_only_from=in_force(_COLLEGE_TRIES_ONLY_FROM, season),
        last_new_timeout_in=in_force(_COLLEGE_LAST_NEW_TIMEOUT_IN, season),
    )


@cache
def nfl_rules(season: int, postseason: bool) -> Rules:
    return Rules(
        overtime=in_force(_POSTSEASON_OVERTIME if postseason else _OVERTIME, season),
        overtime_s=PERIOD_S if postseason else in_force(_OVERTIME_S, season),
        overtime_timeouts=3 if postseason else 2,
        ties_stand=not postseason,
        kickoff_yards_to_goal=in_force(_KICKOFF_YARDS_TO_GOAL, season),
        touchback_yards_to_goal=in_force(_TOUCHBACK_YARDS_TO_GOAL, season),
        fair_catch_is_touchback=in_force(_FAIR_CATCH_IS_TOUCHBACK, season),
    )


def in_force(table: dict[int, Value], season: int) -> Value:
    return table[max(first for first in table if first <= season)]


def half_of(period: int) -> int:
    """1 or 2, and 3 for all of overtime."""
    return min((period + 1) // 2, 3)
