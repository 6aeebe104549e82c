"""Runs each league's network once over all the steps of a batch."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.events import Side
from engine.snapshots import point_of_view, snapshot
from engine.state import GameState, Setup, Step
from models.bundle import Models
from models.football import Distributions, Forecast, feature_rows
from models.football_features import Snapshot


class Outlook(NamedTuple):
    """A forecast, and the side that it speaks for."""

    side: Side
    forecast: Forecast


class ScoredStep(NamedTuple):
    """An outlook is None where the game is over, and nothing is left to forecast."""

    step: Step
    setup: Setup
    before: Outlook | None
    after: Outlook | None


def score_steps(steps: Sequence[tuple[Step, Setup]], models: Models) -> list[ScoredStep]:
    by_league: dict[str, tuple[list[Snapshot], list[int], list[Side]]] = {}
    for step, setup in steps:
        model = models.football[setup.league]
        snapshots, yards, sides = by_league.setdefault(setup.league, ([], [], []))
        season = model.nearest_season(setup.season)
        gained = (step.play and step.play.yards) or 0
        for state in (step.before,) if step.after is step.before else (step.before, step.after):
            if state.ball.stage != "over":
                side = point_of_view(state)
                snapshots.append(snapshot(state, side, setup, model.play_time, season))
                yards.append(gained)
                sides.append(side)
    outlooks_of = {
        league: map(Outlook, sides, models.football[league].forecast(snapshots, yards))
        for league, (snapshots, yards, sides) in by_league.items()
    }
    scored = []
    for step, setup in steps:
        outlooks = outlooks_of[setup.league]
        before = after = None if step.before.ball.stage == "over" else next(outlooks)
        if step.after is not step.before:
            after = None if step.after.ball.stage == "over" else next(outlooks)
        scored.append(ScoredStep(step, setup, before, after))
    return scored


def distributions_at(states: Sequence[GameState], setup: Setup, models: Models) -> Distributions:
    """The whole distributions behind one game's signals, each from its state's `point_of_view`."""
    model = models.football[setup.league]
    season = model.nearest_season(setup.season)
    seen = [snapshot(s, point_of_view(s), setup, model.play_time, season) for s in states]
    return Distributions(*model.distributions(feature_rows(seen)))
