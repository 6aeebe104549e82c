"""Training rows for the football network, built by the same steps and features that go on air.

Both the state at each snap and the state at each whistle are rows. The second kind teaches the
network what the estimate of the time used does not, such as that a half may end with no more snaps.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.events import Side, opponent
from engine.positions import point_of_view, position_of
from engine.rules import half_of
from engine.state import PREGAME, TOUCHDOWN_POINTS, GameState, Step, scoring
from engine.transitions import keeps_possession
from models.football import NEXT_SCORES
from models.football_features import feature_rows
from models.play_time import PlayTime
from models.position import Position, as_rows, turned
from training.finished_games import FinishedGame
from training.noise import blur, hide

# In place of a gain: the play was no run or pass; the row is simulated, so its play is not told.
NO_LABEL, SIMULATED = -1000, -2000
_SCORE_NAMES = {2: "safety", 3: "field_goal"}


class Future(NamedTuple):
    """What followed a state, up to the next score in its half."""

    scorer: Side | None = None
    points: int = 0
    on_drive: bool = False
    on_play: bool = False
    yards: int = NO_LABEL


class Labelled(NamedTuple):
    positions: list[Position]
    # Change in margin, points to come, gain, index in `NEXT_SCORES`.
    labels: NDArray[np.int32]


class Examples(NamedTuple):
    positions: NDArray[np.float32]
    features: NDArray[np.float32]
    labels: NDArray[np.int32]


def states_and_futures(steps: Sequence[Step]) -> Iterator[tuple[GameState, Future, Step | None]]:
    """Every undecided state, last first. The step is given where the state is its snap."""
    future, next_snap = Future(), None
    for step in reversed(steps):
        assert step.play is not None
        after = step.after
        if next_snap is None or half_of(next_snap.period) != half_of(after.period):
            ahead = Future()
        elif (next_snap.ball.stage, next_snap.ball.attacker) == (
            after.ball.stage,
            after.ball.attacker,
        ):
            ahead = future
        else:
            ahead = Future(future.scorer, future.points)
        if after.ball.stage != "over":
            yield after, ahead, None
        if step.play.before is not None and step.play.kind not in ("timeout", "period_end"):
            future, next_snap = _future_from_snap(step, ahead), step.before
            yield step.before, future, step
    yield PREGAME, Future(future.scorer, future.points), None


def _future_from_snap(step: Step, ahead: Future) -> Future:
    assert step.play is not None
    ball, play, after = step.before.ball, step.play, step.after
    gained = play.kind in ("run", "pass") and ball.stage == "scrimmage"
    yards = play.yards if gained and play.yards is not None else NO_LABEL
    scorer, points = scoring(step.before, after.home_score, after.away_score)
    if points >= 2 and ball.stage != "try":
        own = scorer == ball.attacker and points >= TOUCHDOWN_POINTS
        return Future(scorer, points, own, own, yards)
    received = ball.stage == "kickoff" and after.ball.attacker == ball.attacker
    goes_on = received or keeps_possession(ball, play, after.ball)
    return Future(ahead.scorer, ahead.points, ahead.on_drive and goes_on, False, yards)


def next_score_index(future: Future, side: Side) -> int:
    if future.scorer is None:
        return NEXT_SCORES.index("none")
    name = _SCORE_NAMES.get(future.points, "touchdown")
    if future.scorer != side:
        name += "_against"
    elif name == "touchdown":
        name += "_on_play" if future.on_play else "_on_drive" if future.on_drive else "_later"
    return NEXT_SCORES.index(name)


def real_examples(game: FinishedGame) -> Labelled:
    positions, labels = [], []
    for state, future, _ in states_and_futures(game.steps):
        if state.overtime_unclear:
            continue
        side, position = point_of_view(state), position_of(state, game.setup, game.season)
        positions.append(position)
        labels.append(_labels(game, state, future, side))
        # A toss favours neither side, so both see it.
        if state.ball.stage == "toss":
            positions.append(turned(position))
            labels.append(_labels(game, state, future, opponent(side)))
    return Labelled(positions, np.array(labels, np.int32))


def training_examples(parts: Iterable[Labelled], play_time: PlayTime, seed: int) -> Examples:
    rng, examples = np.random.default_rng(seed), []
    for positions, labels in parts:
        rows = as_rows(positions)
        blurred = rows.copy()
        blur(Position(*blurred.T), rng)
        hide(Position(*blurred.T), rng)
        features = feature_rows([Position(*row) for row in blurred.tolist()], play_time)
        examples.append((rows, features, labels))
    return Examples(*map(np.concatenate, zip(*examples, strict=True)))


def _labels(game: FinishedGame, state: GameState, future: Future, side: Side) -> list[int]:
    final_margin = (game.home_score - game.away_score) * (1 if side == "home" else -1)
    to_come = game.home_score + game.away_score - state.home_score - state.away_score
    return [final_margin - state.lead(side), to_come, future.yards, next_score_index(future, side)]
