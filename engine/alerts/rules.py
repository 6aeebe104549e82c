"""The rules of each kind of alert. Their values, and what each means, are in a TOML file."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta

from engine.events import Strict
from engine.updates import Severity

Seconds = Annotated[float, Meta(ge=0, le=86_400)]
Chance = Annotated[float, Meta(gt=0, le=1)]
Amount = Annotated[float, Meta(gt=0, le=1000)]


class Rule(Strict, frozen=True):
    enabled: bool
    severity: Severity
    ttl_s: Annotated[float, Meta(gt=0, le=86_400)]
    cooldown_s: Seconds


class SwingRule(Rule, frozen=True):
    change: Chance
    critical_change: Chance


class BigPlayRule(Rule, frozen=True):
    distance: Amount
    percentile: Annotated[float, Meta(ge=0, le=100)]
    points_added: Amount


class SurgeRule(Rule, frozen=True):
    set: Chance
    match: Amount
    quiet_from_chance: Chance


class PuntRule(Rule, frozen=True):
    from_flight_s: Seconds
    turnover: Chance
    pinned_yard_line: Annotated[float, Meta(ge=0, le=100)]
    return_yards: Amount


class DecisionRule(Rule, frozen=True):
    edge: Chance
    last_tackle_points: Amount
    quiet_from_chance: Chance


class GameOverRule(Rule, frozen=True):
    chance: Annotated[float, Meta(gt=0.5, le=1)]
    back_on_chance: Annotated[float, Meta(ge=0, le=1)]
    from_period: Annotated[int, Meta(ge=1, le=30)]


class StaleFeedRule(Strict, frozen=True):
    """The gateway applies this one, because the engine has no clock."""

    missed_heartbeats: Amount
    least_s: Seconds
    silent_s: Seconds


class LeagueRules(Strict, frozen=True):
    swing: SwingRule
    big_play: BigPlayRule
    surge: SurgeRule
    punt: PuntRule
    decision: DecisionRule
    game_over: GameOverRule
    stale_feed: StaleFeedRule


# By league.
AlertRules = Mapping[str, LeagueRules]
