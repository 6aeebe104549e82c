"""Runs each league's networks once over all the steps of a batch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.events import Side
from engine.positions import point_of_view, position_of
from engine.priors import with_prior
from engine.state import GameState, Setup, Step
from models.bundle import Models
from models.decisions import Advice, advise, calls_for_advice
from models.enquiry import Enquiry, answered
from models.football import Distributions
from models.forecasts import Forecast, distributions, forecasts, points_between_average_teams
from models.position import Position

# It bounds the memory that a long game's questions take.
_STEPS_PER_ENQUIRY = 128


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
    scored = {}
    for league in {setup.league for setup in setups.values()}:
        own = [each for each in steps if each[1].league == league]
        scored[league] = iter(
            [
                each
                for start in range(0, len(own), _STEPS_PER_ENQUIRY)
                for each in _score_league(own[start : start + _STEPS_PER_ENQUIRY], league, models)
            ]
        )
    return [next(scored[setup.league]) for _, setup in steps]


def distributions_at(states: Sequence[GameState], setup: Setup, models: Models) -> Distributions:
    """The whole distributions behind one game's signals, each from its state's `point_of_view`."""
    model, setup = models.football[setup.league], with_prior(setup, models)
    season = model.nearest_season(setup.season)
    positions = [position_of(state, setup, season) for state in states]
    return answered(model, lambda enquiry: distributions(enquiry, positions))


def _score_league(
    steps: Sequence[tuple[Step, Setup]], league: str, models: Models
) -> Iterator[ScoredStep]:
    model = models.football[league]
    positions: list[Position] = []
    valued: list[Position] = []
    enquiry, yards, sides, choices = Enquiry(model), [], [], []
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
        chooses = ball.stage != "over" and ball.known and calls_for_advice(positions[-1])
        choices.append(advise(enquiry, positions[-1], models.runs) if chooses else None)
    found, level = (
        forecasts(enquiry, positions, yards),
        points_between_average_teams(enquiry, valued),
    )
    enquiry.answer()
    outlooks, averages = map(Outlook, sides, found()), iter(level())
    for (step, setup), advice in zip(steps, choices, strict=True):
        before = after = None if step.before.ball.stage == "over" else next(outlooks)
        if step.after is not step.before:
            after = None if step.after.ball.stage == "over" else next(outlooks)
        points = None
        if _is_valued(step):
            sign = 1 if after and after.side == step.before.ball.attacker else -1
            points = next(averages), sign * next(averages) if after else 0.0
        yield ScoredStep(step, setup, before, after, advice() if advice else None, points)


def _is_valued(step: Step) -> bool:
    """A run or a pass from scrimmage, between two known spots."""
    before, after = step.before.ball, step.after.ball
    is_snap = step.play is not None and step.play.kind in ("run", "pass")
    placed = before.known and (after.known or after.stage != "scrimmage")
    return is_snap and before.stage == "scrimmage" and placed
