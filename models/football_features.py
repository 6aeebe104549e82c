"""The football network's input row. Training and serving both build it here."""

from math import exp, log, sqrt, tanh
from typing import Literal

from msgspec import Struct

_GAME_S = 3600
_TYPICAL_TOTAL_POINTS = 44.5
_HOME_ADVANTAGE_POINTS = 2.0
_PLAY_CLOCK_S = 40
_PLAY_S, _PLAY_AND_SPIKE_S = 6, 14
# The share of a game over which the better side can still show it, once the scores are level.
_OVERTIME_SHARE = 0.12


class Snapshot(Struct, frozen=True, kw_only=True, gc=False):
    """A game state as the attacking side sees it. None is unknown."""

    stage: Literal["scrimmage", "kickoff", "try", "toss"]
    down: int
    distance: int
    yards_to_goal: int
    period: int
    snap_clock_s: float
    since_snap_s: float
    lead: int
    timeouts: int | None
    defence_timeouts: int | None
    # These two are 1 for the attacker, -1 for the defence, and 0 for neither or unknown.
    at_home: int
    receives_second_half: int
    spread: float | None
    total: float | None
    season: int
    touchback_yards_to_goal: int
    touchdown_wins: bool
    field_goal_wins: bool
    ties_stand: bool
    overtime_in_rounds: bool


# The first columns place and bound the output distributions; the network learns from the rest.
LEAD, DRIFT, ROOT_TIME, POINTS_TO_COME, TIE_ALLOWED, YARDS_TO_GOAL = range(6)
CONTEXT = slice(6, 13)
POSITION = slice(13, 20)
DENSE = slice(13, 77)
# Season, total and spread together name one game, so they are kept from the margin's layers.
MATCHUP = slice(77, 82)
WIDTH = MATCHUP.stop

_CONTEXT_INDEX = {"kickoff": 4, "try": 5, "toss": 6}
_ONE_HOT = [tuple(float(i == hot) for i in range(7)) for hot in range(7)]
# Late on, what matters is which scores would tie or win, so leads fall into these bands.
_LEAD_BAND_FLOORS = (-16, -8, -7, -6, -3, -2, 0, 1, 3, 4, 7, 8, 9, 17)
_LEAD_BAND = {lead: sum(lead >= floor for floor in _LEAD_BAND_FLOORS) for lead in range(-17, 18)}


def football_features(state: Snapshot) -> tuple[float, ...]:
    period, lead, stage, down = state.period, state.lead, state.stage, state.down
    overtime = period > 4
    snap_half_s = state.snap_clock_s + (900 if period in (1, 3) else 0)
    timeouts_known = state.timeouts is not None and state.defence_timeouts is not None
    timeouts = 2 if state.timeouts is None else state.timeouts
    defence_timeouts = 2 if state.defence_timeouts is None else state.defence_timeouts
    # A side that must snap again calls a timeout at the whistle, or else runs up and spikes.
    spare_s = snap_half_s - min(state.since_snap_s, _PLAY_S if timeouts else _PLAY_AND_SPIKE_S)
    half_s = max(snap_half_s - state.since_snap_s, min(spare_s, 3.0), 0.0)
    expired = 0.5 - 0.5 * tanh(spare_s / 3) if state.since_snap_s and stage != "try" else 0.0
    game_s = half_s + (1800 if period <= 2 else 0)
    if overtime and not state.ties_stand:
        # No clock can end it. A college round plays like a game's last drive, which is learnt well.
        half_s = game_s = snap_half_s = 150.0 if state.overtime_in_rounds else 900.0
        expired = 0.0
    time_left = game_s / _GAME_S
    root_time = sqrt(time_left + 0.004)
    late, closing = exp(-game_s / 600), exp(-half_s / 120)

    spread = _HOME_ADVANTAGE_POINTS * state.at_home if state.spread is None else state.spread
    total = _TYPICAL_TOTAL_POINTS if state.total is None else state.total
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
        *_ONE_HOT[down - 1 if down else _CONTEXT_INDEX[stage]],
        spot / 25 - 2 if down else 0.0,
        exp(-spot / 8) * 2 if down else 0.0,
        kick_range,
        min(state.distance, 30) / 10,
        log(state.distance) - 2 if down else 0.0,
        bool(down) and state.distance >= spot,
        2 * short,
        (state.yards_to_goal - 65) / 15 if stage == "kickoff" else 0.0,
        (75 - state.touchback_yards_to_goal) / 10 if stage == "kickoff" else 0.0,
        2 * time_left - 1,
        2 * root_time - 1,
        half_s / 900 - 1,
        period > 2,
        2 * late,
        2 * closing,
        2 * exp(-half_s / 25),
        2 * exp(-game_s / 60),
        2 * exp(-snap_half_s / 10),
        state.since_snap_s / 20 * closing,
        2 * tanh(lead / 20),
        2 * tanh((lead + edge) / (25 * root_time)),
        *bands,
        edge / 5,
        state.spread is None,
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
        4 * last_snap * (lead < 0) * (stage == "kickoff"),
        overtime,
        state.touchdown_wins,
        state.field_goal_wins,
        2 * kick_range * state.field_goal_wins,
        overtime and not state.ties_stand,
        (state.season - 2014) / 15,
        (total - _TYPICAL_TOTAL_POINTS) / 10,
        spread / 10,
        # Coaches began to go for it on fourth down far more often in 2018.
        4 * bold_era * fourth_and_short,
        2 * bold_era * (down == 4),
    )
