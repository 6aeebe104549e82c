"""The `return_risk` signal: of a punt that is likely next, and of one that is in the air."""

from typing import Any

from engine.events import opponent
from engine.frames import Frame
from engine.punt_motion import PLAYERS_ON_FIELD
from engine.punts import InFlight
from engine.rules import REGULATION_PERIODS
from engine.state import GameState, Setup
from engine.updates import ReturnRisk
from models.punt import FlightForecast, PuntModel

# Where NFL coaches of 2019-22 punted more often than not. It is a rule and not a model, so that
# which plays have the signal stays the same when a game is scored again by other models.
_PUNTS_FROM_BY_DISTANCE = {1: 57, 2: 47, 3: 44, 4: 42}
_PUNTS_FROM_YARDS_TO_GOAL = 39
_ONE_SCORE = 8
_LAST_PUNT_ONE_SCORE_DOWN_S = 180
_LAST_PUNT_FURTHER_DOWN_S = 360


def is_punt_likely(state: GameState, setup: Setup) -> bool:
    ball = state.ball
    if ball.stage != "scrimmage" or not ball.known or ball.down != 4:
        return False
    deficit = -state.lead(ball.attacker)
    if state.period > REGULATION_PERIODS:
        keeps_the_ball = deficit > 0 or not setup.rules.has_clock(state.period)
    else:
        last_s = _LAST_PUNT_FURTHER_DOWN_S if deficit > _ONE_SCORE else _LAST_PUNT_ONE_SCORE_DOWN_S
        is_late = state.period == REGULATION_PERIODS and state.clock_s < last_s
        keeps_the_ball = deficit > 0 and is_late
    punts_from = _PUNTS_FROM_BY_DISTANCE.get(ball.distance, _PUNTS_FROM_YARDS_TO_GOAL)
    return ball.yards_to_goal >= punts_from and not keeps_the_ball


def risks_before_kick(
    state: GameState, setup: Setup, model: PuntModel, **at: Any
) -> list[ReturnRisk]:
    """One if a punt is likely next, else none."""
    if not is_punt_likely(state, setup):
        return []
    risk = ReturnRisk(
        **at,
        **model.before_kick(state.ball.yards_to_goal)._asdict(),
        source="play_by_play",
        flight="ahead",
        team=opponent(state.ball.attacker),
        simulated=False,
        in_sample=setup.league == "nfl" and setup.season in model.seasons,
    )
    return [risk]


def risk_in_flight(
    frame: Frame, punt: InFlight, forecast: FlightForecast, in_sample: bool
) -> ReturnRisk:
    row, flight, ball, heads = punt.row, punt.flight, punt.ball, forecast.heads

    def on_field(yard_line: float, y: float, per_yd: int = 100) -> tuple[float, float]:
        # A third of the cost of round(x, 2), and it never gives -0.0.
        x, y = flight.on_field(yard_line, y)
        return round(x * per_yd) / per_yd, round(y * per_yd) / per_yd

    ball_x, ball_y = on_field(row.ball_yard_line, row.ball_y)
    returner_x, returner_y = (
        on_field(row.returner_yard_line, row.returner_y) if row.returner_known else (None, None)
    )
    cover_x, cover_y = zip(
        on_field(row.cover1_x, row.cover1_y),
        on_field(row.cover2_x, row.cover2_y),
        on_field(row.cover3_x, row.cover3_y),
        strict=True,
    )
    landing_x, landing_y = on_field(heads.landing_yard_line, heads.landing_y, per_yd=10)
    return ReturnRisk(
        **forecast.outlook._asdict(),
        play=frame.play,
        period=frame.period,
        clock_s=frame.clock_s,
        source="tracking",
        flight="in_air",
        team=punt.receiving_team,
        advice=forecast.advice,
        frame=frame.frame,
        flight_s=punt.flight_s,
        lands_in_s=round(heads.lands_in_s, 1),
        kick_x=flight.kick.x,
        kick_y=flight.kick.y,
        ball_x=ball_x,
        ball_y=ball_y,
        ball_estimated=ball.estimated,
        returner_x=returner_x,
        returner_y=returner_y,
        cover_x=cover_x,
        cover_y=cover_y,
        players_missing=max(PLAYERS_ON_FIELD - len(frame.players), 0),
        landing_x=landing_x,
        landing_y=landing_y,
        landing_error_yd=round(heads.landing_error_yd, 1),
        simulated=frame.simulated,
        in_sample=in_sample and not frame.simulated,
    )
