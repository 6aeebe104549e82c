"""One scored step's signals. Match momentum and form span plays, so the timeline fills those in."""

from math import copysign, inf

from engine.any_sport import DECIDED_CHANCE, Moment, scoreline_fields, settled_chances
from engine.decision import decision_of
from engine.events import MARKER_KINDS, Side, opponent
from engine.form import rated_side
from engine.overtime import overtime_number
from engine.punt_forecast import risks_before_kick
from engine.rules import REGULATION_PERIODS, Rules
from engine.run_forecast import run_forecast
from engine.scoring import Outlook, ScoredStep
from engine.state import TOUCHDOWN_POINTS, GameState, Step
from engine.updates import (
    Chances,
    Decision,
    ExTrySet,
    Form,
    Gain,
    Momentum,
    Scoreline,
    State,
    Update,
    WinProbability,
)
from models.bundle import Models
from models.football import FootballModel
from models.forecasts import Forecast
from models.rounding import rounded


def signals_of(scored: ScoredStep, models: Models) -> dict[str, Update]:
    step = scored.step
    at = _moment(step, scored.setup.rules)
    football = models.football[scored.setup.league]
    in_sample = scored.setup.season in football.card.seasons
    standing = (
        (step.before, scored.before) if _awaits_review(scored) else (step.after, scored.after)
    )
    signals: list[Update] = [
        _state(scored, at, models.id, in_sample),
        _win_probability(scored, _chances(*standing), at, in_sample),
        _scoreline(*standing, at),
    ]
    # Before the first play there is no possession to speak of.
    if "no_plays" not in step.flags:
        ex_try_set = _ex_try_set(scored, at, football.try_points)
        signals += [
            ex_try_set,
            Momentum(**at, team=ex_try_set.team, set=_set_momentum(scored, football), match=0.0),
            _gain(scored, at),
            run_forecast(step, scored.setup, models.runs, **at),
            _form(scored, at),
            *risks_before_kick(step.after, scored.setup, models.punt, **at),
            _decision(scored, at),
        ]
    else:
        signals.append(_form(scored, at))
    return {signal.signal: signal for signal in signals}


def value_over_average(scored: ScoredStep, models: Models) -> float | None:
    """The points that a run or a pass added, beyond what average teams would have expected."""
    if scored.average_points is None:
        return None
    step, try_points = scored.step, models.football[scored.setup.league].try_points
    return _points_added(step, *scored.average_points, try_points)


def _awaits_review(scored: ScoredStep) -> bool:
    """A play that would decide the game does not count until the officials have ruled on it."""
    if "under_review" not in scored.step.flags or scored.after is None:
        return False
    return max(scored.after.forecast.win, scored.after.forecast.lose) > DECIDED_CHANCE


def _moment(step: Step, rules: Rules) -> Moment:
    if step.play:
        return Moment(play=step.play.id, period=step.play.period, clock_s=step.play.clock_s)
    state = step.after
    if step.standing == "final" and state.period <= REGULATION_PERIODS:
        return Moment(play=None, period=REGULATION_PERIODS, clock_s=0.0)
    if "no_plays" in step.flags and step.standing != "scheduled":
        return Moment(play=None, period=None, clock_s=None)
    clock_s = float(state.feed_clock_s if state.clock_estimated else state.clock_s)
    timed = rules.has_clock(state.period)
    return Moment(play=None, period=state.period, clock_s=clock_s if timed else None)


def _state(scored: ScoredStep, at: Moment, models_id: str, in_sample: bool) -> State:
    step, state, play = scored.step, scored.step.after, scored.step.play
    ball, info, rules = state.ball, scored.setup.info, scored.setup.rules
    overtime = overtime_number(state, rules)
    possession = opponent(ball.attacker) if ball.stage == "kickoff" else ball.attacker
    return State(
        **at,
        status=step.standing,
        home_team=info.home_team if info else None,
        away_team=info.away_team if info else None,
        home_name=info.home_name if info else None,
        away_name=info.away_name if info else None,
        home_color=info.home_color if info else None,
        away_color=info.away_color if info else None,
        overtime=overtime,
        must_go_for_two=ball.stage == "try"
        and (overtime or 0) >= (rules.must_go_for_two_from or inf),
        home_score=state.home_score,
        away_score=state.away_score,
        phase=None if ball.stage == "toss" and not ball.known else ball.stage,
        possession=None if ball.stage in ("toss", "over") else possession,
        down=ball.down or None if ball.known else None,
        distance=ball.distance or None if ball.known else None,
        yards_to_goal=ball.yards_to_goal or None if ball.known else None,
        home_timeouts=state.home_timeouts,
        away_timeouts=state.away_timeouts,
        order=play.order if play else None,
        kind=play.kind if play else None,
        yards=play.yards if play else None,
        text=play.text if play else None,
        flags=step.flags,
        spread=scored.setup.spread,
        models=models_id,
        in_sample=in_sample,
    )


def _win_probability(
    scored: ScoredStep, after: Chances, at: Moment, in_sample: bool
) -> WinProbability:
    before = _chances(scored.step.before, scored.before)
    return WinProbability(
        **at,
        home=after.home,
        away=after.away,
        tie=after.tie,
        before=before,
        added=rounded(after.home - before.home, 4),
        prior=scored.setup.prior,
        in_sample=in_sample,
    )


def _chances(state: GameState, outlook: Outlook | None) -> Chances:
    if outlook is None:
        return settled_chances(state.lead("home"))
    side, forecast = outlook
    if side == "home":
        return Chances(forecast.win, forecast.lose, forecast.tie)
    return Chances(forecast.lose, forecast.win, forecast.tie)


def _scoreline(state: GameState, outlook: Outlook | None, at: Moment) -> Scoreline:
    side, forecast = outlook or ("home", None)
    return Scoreline(**at, **scoreline_fields(state.home_score, state.away_score, forecast, side))


def _ex_try_set(scored: ScoredStep, at: Moment, try_points: float) -> ExTrySet:
    step, ball = scored.step, scored.step.after.ball
    if scored.after and ball.stage in ("scrimmage", "kickoff"):
        value = scored.after.forecast.touchdown_on_drive
        next_play = scored.after.forecast.touchdown_on_play
    else:
        # The possession has ended, so how it ended is known.
        value, next_play = float(ball.stage == "try" or ball.touchdown), 0.0
    by = step.before.ball.attacker
    before, after = _expected_points(scored.before, by), _expected_points(scored.after, by)
    return ExTrySet(
        **at,
        team=ball.attacker,
        value=value,
        next_play=next_play,
        expected_points=rounded(_expected_points(scored.after, ball.attacker), 3),
        points_added=rounded(_points_added(step, before, after, try_points), 3),
        points_added_by=by,
    )


def _points_added(
    step: Step, expected_before: float, expected_after: float, try_points: float
) -> float:
    """Expected points look as far as the next score, so a scoring play ends the sum."""
    side = step.before.ball.attacker
    if step.play is None or step.play.kind in MARKER_KINDS:
        return 0.0
    scored_points = step.after.lead(side) - step.before.lead(side)
    settled = scored_points or step.before.ball.stage == "try"
    still_open = not settled or step.after.ball.stage == "try"
    to_come = expected_after if still_open else 0.0
    if step.after.ball.touchdown and abs(scored_points) == TOUCHDOWN_POINTS:
        # A winning touchdown has no try, but was expected with one.
        to_come = copysign(try_points, scored_points)
    return scored_points + to_come - expected_before


def _expected_points(outlook: Outlook | None, side: Side) -> float:
    if outlook is None:
        return 0.0
    return outlook.forecast.expected_points * (1 if outlook.side == side else -1)


def _set_momentum(scored: ScoredStep, football: FootballModel) -> float | None:
    state = scored.step.after
    if state.ball.stage != "scrimmage":
        return 0.0
    forecast, start = _at_known_spot(state, scored.after), state.possession_start_yards_to_goal
    if forecast is None or start is None:
        return None
    setup = scored.setup
    baseline = football.set_baseline(setup.season, setup.total, state.ball.down, start)
    return rounded(forecast.touchdown_on_drive - baseline, 4)


def _gain(scored: ScoredStep, at: Moment) -> Gain:
    step, play = scored.step, scored.step.play
    gain = Gain(**at)
    if forecast := _at_known_spot(step.after, scored.after):
        gain.team, gain.mean = step.after.ball.attacker, rounded(forecast.gain_mean, 2)
        gain.q10, gain.q25, gain.q50, gain.q75, gain.q90 = forecast.gain_quantiles
        gain.loss, gain.first_down = forecast.gain_loss, forecast.gain_first_down
    if play and play.kind in ("run", "pass") and play.yards is not None:
        at_snap = _at_known_spot(step.before, scored.before)
        gain.last_yards = play.yards
        gain.last_percentile = rounded(at_snap.percentile, 1) if at_snap else None
    return gain


def _form(scored: ScoredStep, at: Moment) -> Form:
    rated = scored.setup.ratings
    return Form(
        **at,
        home=rated_side(rated.home if rated else None),
        away=rated_side(rated.away if rated else None),
        rated_margin=rated.home_margin if rated else None,
        rated_through=rated.through if rated else None,
    )


def _decision(scored: ScoredStep, at: Moment) -> Decision:
    if scored.advice is None:
        return Decision(**at)
    team, ties_stand = scored.step.after.ball.attacker, scored.setup.rules.ties_stand
    return decision_of(scored.advice, team, ties_stand, **at)


def _at_known_spot(state: GameState, outlook: Outlook | None) -> Forecast | None:
    from_scrimmage = state.ball.stage == "scrimmage" and state.ball.known
    return outlook.forecast if outlook and from_scrimmage else None
