"""The football network's input row. Training and serving both build it here."""

from math import exp, log, sqrt, tanh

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
_LEAD_BAND = {lead: sum(lead >= floor for floor in _LEAD_BAND_FLOORS) for lead in range(-17, 18)}


def football_features(state: Position, play_time: PlayTime) -> tuple[float, ...]:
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

    spot = state.yards_to_goal if down else 0
    kick_range = (0.5 + 0.5 * tanh((38 - spot) / 10)) * (1 - expired) if down else 0.0
    short = exp((1 - state.distance) / 2) if down else 0.0
    fourth_and_short = short * (down == 4) * (0.5 + 0.5 * tanh((68 - spot) / 10))
    bold_era = min(max(state.season - 2017, 0), 4) / 4
    last_snap = exp(-game_s / 20)
    last_kick = 4 * last_snap * kick_range, 4 * last_snap * (1 - kick_range)
    bands = [0.0] * (len(_LEAD_BAND_FLOORS) + 1)
    bands[_LEAD_BAND[min(max(lead, -17), 17)]] = 2 * late
    return (
        lead,
        drift,
        root_time,
        total * time_left,
        state.ties_stand,
        spot or 99,
        *_ONE_HOT[int(down - 1 if down else 3 + stage)],
        spot / 25 - 2 if down else 0.0,
        exp(-spot / 8) * 2 if down else 0.0,
        kick_range,
        min(state.distance, 30) / 10,
        log(state.distance) - 2 if down else 0.0,
        bool(down) and state.distance >= spot,
        2 * short,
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
        (timeouts - 2) * exp(-half_s / 400),
        (defence_timeouts - 2) * exp(-half_s / 400),
        (timeouts - defence_timeouts) / 2 if period > 2 else 0.0,
        can_run_out,
        4 * fourth_and_short,
        2 * (down == 4) * (lead < -3) * exp(-game_s / 900),
        2 * kick_range * late * (-3 <= lead <= 0),
        *(kick * stake for kick in last_kick for stake in (-3 < lead < 0, lead == 0, lead == -3)),
        4 * expired,
        4 * expired * (period > 2) * ((lead > 0) - (lead < 0)),
        4 * last_snap * (lead > 0),
        4 * last_snap * (lead < -3) * (1 - kick_range),
        4 * last_snap * (lead < 0) * (stage == KICKOFF),
        overtime,
        touchdown_wins,
        field_goal_wins,
        2 * kick_range * field_goal_wins,
        overtime and not state.ties_stand,
        (state.season - 2014) / 15,
        (total - TYPICAL_TOTAL_POINTS) / 10,
        spread / 10,
        # Coaches began to go for it on fourth down far more often in 2018.
        4 * bold_era * fourth_and_short,
        2 * bold_era * (down == 4),
    )
