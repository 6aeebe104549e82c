"""Football situations that a user types or keeps in a table, as steps that the engine can score."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from engine.events import (
    Clock,
    Down,
    Period,
    Score,
    Season,
    Side,
    Spread,
    Strict,
    Timeouts,
    Total,
    Yards,
    opponent,
)
from engine.rules import LATEST_RULES_SEASON, PERIOD_S, REGULATION_PERIODS, Rules, rules_for
from engine.scoring import score_steps
from engine.signals import signals_of
from engine.state import Ball, GameState, Setup, Step
from gainline.situation_fields import TypedPhase, given_fields
from models.bundle import Models
from models.errors import UserError
from models.position import Pace
from replay.cells import ColumnType

REQUIRED = ("down", "distance", "yards_to_goal")
COLUMNS: dict[str, ColumnType] = {
    **dict.fromkeys((*REQUIRED, "period", "home_score", "away_score", "season"), int),
    **dict.fromkeys(("home_timeouts", "away_timeouts", "overtime_possession"), int),
    **dict.fromkeys(("league", "phase", "clock", "possession", "opening_receiver"), str),
    **dict.fromkeys(("clock_s", "spread", "total"), float),
    **dict.fromkeys(("postseason", "neutral_site"), bool),
}
_League = Literal["nfl", "cfb"]
_ROWS_PER_BATCH = 1024


class Situation(Strict, frozen=True, kw_only=True):
    down: Down | None = None
    distance: Yards | None = None
    yards_to_goal: Yards | None = None
    phase: TypedPhase = "scrimmage"
    league: _League = "nfl"
    period: Period = 1
    clock_s: Clock = PERIOD_S
    possession: Side = "home"
    home_score: Score = 0
    away_score: Score = 0
    home_timeouts: Timeouts | None = None
    away_timeouts: Timeouts | None = None
    spread: Spread | None = None
    total: Total | None = None
    season: Season = LATEST_RULES_SEASON
    postseason: bool = False
    neutral_site: bool = False
    opening_receiver: Side | None = None
    overtime_possession: Annotated[int, Meta(ge=1, le=99)] | None = None

    def __post_init__(self) -> None:
        blank = [name for name in REQUIRED if getattr(self, name) is None]
        if self.phase == "scrimmage" and blank:
            raise ValueError(f"`{blank[0]}` is blank, and `phase` is not kickoff, try or toss")
        if self.phase != "scrimmage" and self.down:
            raise ValueError(f"a {self.phase} has no `down`")
        if self.down and (self.distance or 0) > (self.yards_to_goal or 0):
            raise ValueError("`distance` is more than `yards_to_goal`")
        if self.period > REGULATION_PERIODS and self.overtime_possession is None:
            raise ValueError("overtime needs `overtime_possession`: 1 for its first, and so on")


def typed_fields(options: Namespace) -> dict[str, Any]:
    return {name: value for name in COLUMNS if (value := getattr(options, name, None)) is not None}


def typed_situation(options: Namespace, **more: Any) -> Situation:
    typed = typed_fields(options) | more
    missing = [f"--{name.replace('_', '-')}" for name in REQUIRED if name not in typed]
    if missing and typed.get("phase", "scrimmage").lower() == "scrimmage":
        raise UserError(f"a situation needs {', '.join(missing)}")
    try:
        return parse_situation(typed)
    except msgspec.ValidationError as error:
        raise UserError(str(error)) from error


def parse_situation(fields: dict[str, Any]) -> Situation:
    """Raises `msgspec.ValidationError`, which names the field."""
    return msgspec.convert(given_fields(fields, PERIOD_S // 60), Situation, strict=False)


def situation_step(seen: Situation) -> tuple[Step, Setup]:
    rules = rules_for(seen.league, seen.season, seen.postseason)
    overtime = seen.period > REGULATION_PERIODS
    state = GameState(
        period=seen.period,
        clock_s=min(seen.clock_s, rules.overtime_s) if overtime else seen.clock_s,
        pace=Pace.NONE,
        ball=_ball(seen, rules),
        home_score=seen.home_score,
        away_score=seen.away_score,
        home_timeouts=seen.home_timeouts,
        away_timeouts=seen.away_timeouts,
        opening_receiver=seen.opening_receiver,
        overtime_possession=(seen.overtime_possession or 0) if overtime else 0,
    )
    setup = Setup(seen.league, rules, seen.season, seen.neutral_site, seen.spread, seen.total)
    return Step(None, state, state), setup


def signals_at(situations: Sequence[Situation], models: Models) -> Iterator[dict[str, Any]]:
    for start in range(0, len(situations), _ROWS_PER_BATCH):
        steps = list(map(situation_step, situations[start : start + _ROWS_PER_BATCH]))
        for scored in score_steps(steps, models):
            yield signals_of(scored, models)


def _ball(seen: Situation, rules: Rules) -> Ball:
    if seen.phase == "kickoff":
        spot = seen.yards_to_goal or rules.kickoff_yards_to_goal
        return Ball("kickoff", opponent(seen.possession), yards_to_goal=spot)
    if seen.down and seen.distance and seen.yards_to_goal:
        return Ball("scrimmage", seen.possession, seen.down, seen.distance, seen.yards_to_goal)
    return Ball(seen.phase, seen.possession)
