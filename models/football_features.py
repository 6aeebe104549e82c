"""The football network's input row. Training and serving both build it here."""

import struct
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import exp, log, sqrt, tanh

import numpy as np
from numpy.typing import NDArray

from models.play_time import PlayTime
from models.position import ANSWERING, KICKOFF, TRY, UNKNOWN_TIMEOUTS, Overtime, Position

_GAME_S = 3600
TYPICAL_TOTAL_POINTS = 44.5
_PLAY_CLOCK_S = 40
_PLAY_S, _PLAY_AND_SPIKE_S = 6, 14
# The share of a game over which the better side can still show it, once the scores are level.
_OVERTIME_SHARE = 0.12


# The first columns place and bound the output distributions; the network learns from the rest.
LEAD, DRIFT, ROOT_TIME, POINTS_TO_COME, TIE_ALLOWED, YARDS_TO_GOAL = range(6)
CONTEXT = slice(6, 13)
POSITION = slice(13, 20)
DENSE = slice(13, 77)
# Season, total and spread together name one game, so they are kept from the margin's layers.
MATCHUP = slice(77, 82)
WIDTH = MATCHUP.stop

_ONE_HOT = [tuple(float(i == hot) for i in range(7)) for hot in range(7)]
# Late on, what matters is which scores would tie or win, so leads fall into these bands.
_LEAD_BAND_FLOORS = (-16, -8, -7, -6, -3, -2, 0, 1, 3, 4, 7, 8, 9, 17)
_BANDS = len(_LEAD_BAND_FLOORS) + 1
_LEAD_BAND = {lead: sum(lead >= floor for floor in _LEAD_BAND_FLOORS) for lead in range(-17, 18)}
# A row is packed in runs of columns, so that those that the ball does not move are packed once.
_PLACING, _CLOCK, _RULES, _SEASON = (
    struct.Struct(f"{count}f").pack for count in (5, 23 + _BANDS, 3, 4)
)
_BALL, _KICKS, _ONE, _TWO = (struct.Struct(f"{count}f").pack for count in (15, 14, 1, 2))


def feature_rows(states: Sequence[Position], play_time: PlayTime) -> NDArray[np.float32]:
    return as_feature_rows([row for state in states for row in packed_features(state, play_time)])


def as_feature_rows(packed: list[bytes]) -> NDArray[np.float32]:
    return np.frombuffer(bytearray().join(packed), np.float32).reshape(-1, WIDTH)


@lru_cache(maxsize=4096)
def _of_the_ball(down: int, distance: int, yards_to_goal: int) -> tuple[float, ...]:
    if not down:
        return 99, 0.0, 0.0, 0.0, min(distance, 30) / 10, 0.0, 0.0, 0.0, 0.0
    short = exp((1 - distance) / 2)
    return (
        yards_to_goal or 99,
        yards_to_goal / 25 - 2,
        exp(-yards_to_goal / 8) * 2,
        0.5 + 0.5 * tanh((38 - yards_to_goal) / 10),
        min(distance, 30) / 10,
        log(distance) - 2,
        distance >= yards_to_goal,
        2 * short,
        4 * short * (down == 4) * (0.5 + 0.5 * tanh((68 - yards_to_goal) / 10)),
    )


def packed_features(
    state: Position, play_time: PlayTime, balls: Iterable[tuple[int, int]] | None = None
) -> list[bytes]:
    """The state's row, or one for each of `balls`: a distance and yards to goal in its place."""
    period, lead, stage, down = state.period, state.lead, state.stage, state.down
    overtime, in_rounds = period > 4, state.overtime == Overtime.IN_ROUNDS
    since_snap_s = play_time.used_s(state)
    snap_half_s = state.clock_s + (900 if period in (1, 3) else 0)
    timeouts_known = UNKNOWN_TIMEOUTS not in (state.timeouts, state.defence_timeouts)
    timeouts = 2 if state.timeouts == UNKNOWN_TIMEOUTS else state.timeouts
    defence_timeouts = 2 if state.defence_timeouts == UNKNOWN_TIMEOUTS else state.defence_timeouts
    unanswerable = state.turn >= ANSWERING
    field_goal_wins = unanswerable and lead > -3
    touchdown_wins = overtime and (lead > -6 or in_rounds)
    touchdown_wins = touchdown_wins and (unanswerable or state.overtime == Overtime.MODIFIED)
    # A side that must snap again calls a timeout at the whistle, or else runs up and spikes.
    spare_s = snap_half_s - min(since_snap_s, _PLAY_S if timeouts else _PLAY_AND_SPIKE_S)
    half_s = max(snap_half_s - since_snap_s, min(spare_s, 3.0), 0.0)
    expired = 0.5 - 0.5 * tanh(spare_s / 3) if since_snap_s and stage != TRY else 0.0
    game_s = half_s + (1800 if period <= 2 else 0)
    if overtime and not state.ties_stand:
        # No clock can end it. A college round plays like a game's last drive, which is learnt well.
        half_s = game_s = snap_half_s = 150.0 if in_rounds else 900.0
        expired = 0.0
    time_left = game_s / _GAME_S
    root_time = sqrt(time_left + 0.004)
    late, closing = exp(-game_s / 600), exp(-half_s / 120)

    spread, total = state.spread, state.total or TYPICAL_TOTAL_POINTS
    drift = spread * time_left
    edge = drift + spread * _OVERTIME_SHARE * late * (lead == 0 and not overtime)

    can_run_out = 0.0
    if period == 4 and lead > 0 and down:
        burnable_s = _PLAY_CLOCK_S * max(4 - down - defence_timeouts, 0) + 2 * (5 - down)
        can_run_out = 1 + tanh((burnable_s - game_s) / 20)

    bold_era = min(max(state.season - 2017, 0), 4) / 4
    last_snap, timeouts_count = 4 * exp(-game_s / 20), exp(-half_s / 400)
    bands = [0.0] * _BANDS
    bands[_LEAD_BAND[min(max(lead, -17), 17)]] = 2 * late
    placing = _PLACING(lead, drift, root_time, total * time_left, state.ties_stand)
    context = _ONE_HOT[int(down - 1 if down else 3 + stage)]
    clock = _CLOCK(
        (state.yards_to_goal - 65) / 15 if stage == KICKOFF else 0.0,
        (75 - state.touchback_yards_to_goal) / 10 if stage == KICKOFF else 0.0,
        2 * time_left - 1,
        2 * root_time - 1,
        half_s / 900 - 1,
        period > 2,
        2 * late,
        2 * closing,
        2 * exp(-half_s / 25),
        2 * exp(-game_s / 60),
        2 * exp(-snap_half_s / 10),
        since_snap_s / 20 * closing,
        2 * tanh(lead / 20),
        2 * tanh((lead + edge) / (25 * root_time)),
        *bands,
        edge / 5,
        not state.spread_known,
        state.at_home * time_left,
        state.receives_second_half,
        timeouts_known,
        (timeouts - 2) * timeouts_count,
        (defence_timeouts - 2) * timeouts_count,
        (timeouts - defence_timeouts) / 2 if period > 2 else 0.0,
        can_run_out,
    )
    in_overtime = _RULES(overtime, touchdown_wins, field_goal_wins)
    season = _SEASON(
        overtime and not state.ties_stand,
        (state.season - 2014) / 15,
        (total - TYPICAL_TOTAL_POINTS) / 10,
        spread / 10,
    )
    desperate = 2 * (down == 4) * (lead < -3) * exp(-game_s / 900)
    kick_wins, level, kick_ties = -3 < lead < 0, lead == 0, lead == -3
    stands = 4 * expired * (period > 2) * ((lead > 0) - (lead < 0))

    rows = []
    for distance, yards_to_goal in balls or [(state.distance, state.yards_to_goal)]:
        to_line, along, near, in_range, to_go, log_to_go, goal, short, fourth_and_short = (
            _of_the_ball(down, distance, yards_to_goal)
        )
        kick_range = in_range * (1 - expired)
        last_kick, last_throw = last_snap * kick_range, last_snap * (1 - kick_range)
        ball = _BALL(to_line, *context, along, near, kick_range, to_go, log_to_go, goal, short)
        kicks = _KICKS(
            fourth_and_short,
            desperate,
            2 * kick_range * late * (-3 <= lead <= 0),
            *(last_kick * kick_wins, last_kick * level, last_kick * kick_ties),
            *(last_throw * kick_wins, last_throw * level, last_throw * kick_ties),
            4 * expired,
            stands,
            last_snap * (lead > 0),
            last_throw * (lead < -3),
            last_snap * (lead < 0) * (stage == KICKOFF),
        )
        winner = _ONE(2 * kick_range * field_goal_wins)
        # Coaches began to go for it on fourth down far more often in 2018.
        bold = _TWO(bold_era * fourth_and_short, 2 * bold_era * (down == 4))
        rows.append(b"".join((placing, ball, clock, kicks, in_overtime, winner, season, bold)))
    return rows
