"""The last tackle's advice: by expected points, until the result is what matters."""

from typing import Literal

from engine.any_sport import Moment
from engine.events import Side
from engine.rugby.scenes import tackle_scene
from engine.rugby.scoring import ScoredMatchStep
from engine.rugby.updates import LastTackleOption, RugbyDecision
from engine.updates import Chances
from models.rounding import rounded
from models.rugby.model import TrainedOn
from models.rugby.scenes import CHOICES, Choice

_Unit = Literal["points", "win_probability"]

_CLOSE: dict[_Unit, float] = {"points": 0.1, "win_probability": 0.005}
# Choices that are all this near one another do not bear on the result.
_LEAST_WIN_SPREAD = 0.0003
_FIELD_GOAL_FROM_X = 65
_WORDS = {"run": "Run", "attacking_kick": "Attacking kick", "defensive_kick": "Defensive kick"}


def decision(
    scored: ScoredMatchStep, at: Moment, team: Side, trained_on: TrainedOn
) -> RugbyDecision:
    call = RugbyDecision(**at, trained_on=trained_on)
    if not (scored.options and (scene := tackle_scene(scored.step.after, scored.setup))):
        return call
    call.team, call.situation = team, "last_tackle"
    call.options = {
        choice: LastTackleOption(
            rounded(chance, 4),
            rounded(ball.expected_points, 3),
            ball.try_in_set,
            match and Chances(match.home, match.away, match.tie),
        )
        for choice, (chance, ball, match) in zip(CHOICES, scored.options, strict=True)
    }
    is_finish = call.options["run"].result is not None
    if is_finish and scene.field_goal_would_do and scene.x >= _FIELD_GOAL_FROM_X:
        call.advice, call.text = "field_goal", "Field goal"
        return call
    unit, values = _values(call.weighed(), team)
    best, *others = sorted(values, key=lambda choice: -values[choice])
    call.advice, call.text, call.edge_unit = best, _WORDS[best], unit
    if others:
        call.edge = rounded(values[best] - values[others[0]], 4)
        call.text += " (close call)" * (call.edge < _CLOSE[unit])
    return call


def _values(
    options: dict[Choice, LastTackleOption], team: Side
) -> tuple[_Unit, dict[Choice, float]]:
    wins = {
        choice: getattr(option.result, team) + option.result.tie / 2
        for choice, option in options.items()
        if option.result
    }
    if wins and max(wins.values()) - min(wins.values()) >= _LEAST_WIN_SPREAD:
        return "win_probability", wins
    return "points", {choice: option.expected_points for choice, option in options.items()}
