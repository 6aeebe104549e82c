"""Runs each league's networks once over all the steps of a batch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.events import Side
from engine.positions import point_of_view, position_of
from engine.priors import with_prior
from engine.state import GameState, Setup, Step
from models.bundle import Models
from models.decisions import Advice, advise, calls_for_advice
from models.football import Distributions, Forecast
from models.position import Position

_DECISIONS_PER_CALL = 32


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
    advice: Advice | None
    # Around a run or a pass: the attacker's expected points, if both teams were average.
    average_points: tuple[float, float] | None = None


def score_steps(steps: Sequence[tuple[Step, Setup]], models: Models) -> list[ScoredStep]:
    setups = {id(setup): setup for _, setup in steps}
    setups = {key: with_prior(setup, models) for key, setup in setups.items()}
    steps = [(step, setups[id(setup)]) for step, setup in steps]
    leagues = dict.fromkeys(setup.league for _, setup in steps)
    scored = {
        league: _score_league([each for each in steps if each[1].league == league], league, models)
        for league in leagues
    }
    return [next(scored[setup.league]) for _, setup in steps]


def distributions_at(states: Sequence[GameState], setup: Setup, models: Models) -> Distributions:
    """The whole distributions behind one game's signals, each from its state's `point_of_view`."""
    model, setup = models.football[setup.league], with_prior(setup, models)
    season = model.nearest_season(setup.season)
    return model.distributions([position_of(state, setup, season) for state in states])


def _score_league(
    steps: Sequence[tuple[Step, Setup]], league: str, models: Models
) -> Iterator[ScoredStep]:
    model = models.football[league]
    positions: list[Position] = []
    valued: list[Position] = []
    yards, sides, choices, is_choice = [], [], [], []
    for step, setup in steps:
        season = model.nearest_season(setup.season)
        gained = (step.play and step.play.yards) or 0
        for state in (step.before,) if step.after is step.before else (step.before, step.after):
            if state.ball.stage != "over":
                positions.append(position_of(state, setup, season))
                yards.append(gained)
                sides.append(point_of_view(state))
        ball = step.after.ball
        if _is_valued(step):
            valued += positions[-1:] if ball.stage == "over" else positions[-2:]
        is_choice.append(ball.stage != "over" and ball.known and calls_for_advice(positions[-1]))
        if is_choice[-1]:
            choices.append(positions[-1])
    outlooks = map(Outlook, sides, model.forecast(positions, yards))
    averages = iter(model.points_between_average_teams(valued))
    advice = (
        each
        for start in range(0, len(choices), _DECISIONS_PER_CALL)
        for each in advise(choices[start : start + _DECISIONS_PER_CALL], model, models.runs)
    )
    for (step, setup), chooses in zip(steps, is_choice, strict=True):
        before = after = None if step.before.ball.stage == "over" else next(outlooks)
        if step.after is not step.before:
            after = None if step.after.ball.stage == "over" else next(outlooks)
        points = None
        if _is_valued(step):
            sign = 1 if after and after.side == step.before.ball.attacker else -1
            points = next(averages), sign * next(averages) if after else 0.0
        yield ScoredStep(step, setup, before, after, next(advice) if chooses else None, points)


def _is_valued(step: Step) -> bool:
    """A run or a pass from scrimmage, between two known spots."""
    before, after = step.before.ball, step.after.ball
    is_snap = step.play is not None and step.play.kind in ("run", "pass")
    placed = before.known and (after.known or after.stage != "scrimmage")
    return is_snap and before.stage == "scrimmage" and placed
