"""`run_forecast`: a run by the side with the ball, and how the last one ranked."""

from engine.events import Side
from engine.state import Ball, Setup, Step
from engine.updates import RunForecast
from models.run_forecast import RunModel, Shift


def run_forecast(
    step: Step,
    setup: Setup,
    model: RunModel,
    *,
    play: str | None,
    period: int | None,
    clock_s: float | None,
) -> RunForecast:
    update = RunForecast(play=play, period=period, clock_s=clock_s)
    if _is_placed(ball := step.after.ball):
        shift = _shift(ball.attacker, setup, model)
        update.team, update.fitted_to = ball.attacker, "team" if shift else "league"
        run = model.forecast(ball.down, ball.distance, ball.yards_to_goal, shift)
        update.mean, update.loss, update.first_down, update.ten_or_more, update.touchdown = run[:5]
        update.q10, update.q25, update.q50, update.q75, update.q90 = run[5:]
    if step.play and step.play.kind == "run" and step.play.yards is not None:
        update.last_yards = step.play.yards
        if _is_placed(ball := step.before.ball):
            shift = _shift(ball.attacker, setup, model)
            curve = model.curve(ball.down, ball.distance, ball.yards_to_goal, shift)
            update.last_percentile = round(curve.percentile(step.play.yards), 1)
    return update


def _is_placed(ball: Ball) -> bool:
    return ball.stage == "scrimmage" and ball.known


def _shift(side: Side, setup: Setup, model: RunModel) -> Shift | None:
    # Colleges share codes, such as MIA and HOU, with NFL clubs. The preseason is for reserves.
    if setup.league != "nfl" or (info := setup.info) is None or info.preseason:
        return None
    if side == "home":
        return model.shift_of(info.home_team, info.season, info.home_name)
    return model.shift_of(info.away_team, info.season, info.away_name)
