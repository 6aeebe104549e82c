"""The signals that need tackles: exTrySet, momentum, the gain and the last tackle's decision."""

from engine.any_sport import Moment
from engine.events import Side
from engine.rugby.events import MARKERS
from engine.rugby.last_tackle import decision
from engine.rugby.scoring import Outlook, ScoredMatchStep
from engine.rugby.state import MatchState
from engine.rugby.updates import RugbyExTrySet, RugbyGain, RugbyMomentum
from engine.updates import Update
from models.grids import mid_percentile
from models.rounding import rounded
from models.rugby.grids import CONVERSION_VALUE, METRES, metres_index
from models.rugby.model import RugbyModel, TrainedOn

BIG_PLAY_PERCENTILE = 95


def set_signals(scored: ScoredMatchStep, at: Moment, model: RugbyModel) -> list[Update]:
    state, forecast = scored.step.after, scored.after.ball
    assert state.set is not None
    team, trained_on = state.set.team, model.settings.tackles_trained_on
    by = scored.step.before.set.team if scored.step.before.set else team
    return [
        RugbyExTrySet(
            **at,
            team=team,
            # Between sets, how the last one ended is known.
            value=forecast.try_in_set if forecast else float(state.set.scored),
            next_play=forecast.try_on_play if forecast else 0.0,
            expected_points=rounded(_expected_points(state, scored.after, team), 3),
            points_added=rounded(_points_added(scored, by), 3),
            points_added_by=by,
            trained_on=trained_on,
        ),
        RugbyMomentum(
            **at, team=team, set=_set_momentum(scored, model), match=0.0, trained_on=trained_on
        ),
        _gain(scored, at, trained_on),
        decision(scored, at, team, model.settings.choices_trained_on),
    ]


def _expected_points(state: MatchState, outlook: Outlook, side: Side) -> float:
    if state.converting:
        return CONVERSION_VALUE * (1 if state.converting == side else -1)
    if outlook.ball is None or state.set is None:
        return 0.0
    return outlook.ball.expected_points * (1 if state.set.team == side else -1)


def _points_added(scored: ScoredMatchStep, side: Side) -> float:
    step = scored.step
    if step.play is None or step.play.kind in MARKERS:
        return 0.0
    points = step.after.lead(side) - step.before.lead(side)
    if not (points or step.before.ball or step.before.converting):
        # Nobody earns the ball that a kickoff gives.
        return 0.0
    after = _expected_points(step.after, scored.after, side)
    return points + after - _expected_points(step.before, scored.before, side)


def _set_momentum(scored: ScoredMatchStep, model: RugbyModel) -> float | None:
    held, forecast = scored.step.after.set, scored.after.ball
    if not (held and held.ball and forecast) or held.ball.restart:
        return 0.0
    if held.start_x is None:
        return None
    return rounded(forecast.try_in_set - model.set_baseline(held.ball.tackle, held.start_x), 4)


def _gain(scored: ScoredMatchStep, at: Moment, trained_on: TrainedOn) -> RugbyGain:
    step, gain = scored.step, RugbyGain(**at, trained_on=trained_on)
    held, forecast = step.after.set, scored.after.ball
    if forecast and held and held.ball and not (held.ball.restart or held.ball.kick):
        gain.team, gain.mean = held.team, rounded(forecast.metres_mean, 2)
        gain.q10, gain.q25, gain.q50, gain.q75, gain.q90 = forecast.metres_quantiles
        gain.loss = rounded(forecast.metres_cdf.item(-1 - METRES[0]), 4)
    if (metres := step.metres) is not None and scored.before.ball and step.before.ball and held:
        index = metres_index(metres, step.before.ball.x, held.scored)
        percentile = mid_percentile(
            scored.before.ball.metres_cdf[None], METRES[[index]] - METRES[0]
        )
        gain.last_metres, gain.last_percentile = metres, rounded(percentile.item(), 1)
        gain.big_play = gain.last_percentile >= BIG_PLAY_PERCENTILE
    return gain
