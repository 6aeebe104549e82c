"""A game as the attacking side sees it, in plain numbers, and where the rules take it next.

Each field is one number or an array of them, so nothing here branches: the same functions look one
step ahead on air and drive millions of simulated plays in training.
"""

import struct
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, replace
from numpy.typing import NDArray

Number = Any

SCRIMMAGE, KICKOFF, TRY, TOSS = range(4)
# Whose possession of overtime it is. In regulation it is nobody's.
REGULATION, OPENING, ANSWERING, NEXT_SCORE_WINS = range(4)
UNKNOWN_TIMEOUTS = -1
NEVER = 99
HOME_ADVANTAGE_POINTS = 2.0
FIELD_GOAL_POINTS = 3
ROUND_START_YARDS_TO_GOAL = 25
SAFETY_KICK_YARDS_TO_GOAL = 80
PUNT_TOUCHBACK_YARDS_TO_GOAL = 80
_HOLDER_DEPTH_YARDS = 8
TWO_MINUTE_WARNING_S = 120
# A side that kneels snaps just inside the play clock of 40 seconds.
_RUN_OFF_S = 39
_KNEELING_ROOM_YARDS_TO_GOAL = 95


class Pace(IntEnum):
    """What the latest play did to the clock."""

    NONE = 0
    RUNNING = 1
    OUT_OF_BOUNDS = 2
    INCOMPLETE = 3
    PENALTY = 4
    POSSESSION_ENDED = 5
    PUNT = 6
    KICKOFF = 7
    SPIKE = 8


class Overtime(IntEnum):
    # The first score wins.
    SUDDEN_DEATH = 0
    # An opening field goal can be answered.
    MODIFIED = 1
    # An opening touchdown can be answered too.
    BOTH_POSSESS = 2
    # No clock: each side has the ball from the 25 until one ends a round ahead.
    IN_ROUNDS = 3


class Position(Struct, frozen=True, gc=False):
    """On a kickoff the receivers attack, and `yards_to_goal` is the kickers'."""

    stage: Number
    down: Number
    distance: Number
    yards_to_goal: Number
    period: Number
    # At the latest snap. `pace` says how it has run since.
    clock_s: Number
    pace: Number
    clock_estimated: Number
    lead: Number
    timeouts: Number
    defence_timeouts: Number
    # These two are 1 for the attacker, -1 for the defence, and 0 for neither or unknown.
    at_home: Number
    receives_second_half: Number
    # The home advantage, where it is not known.
    spread: Number
    spread_known: Number
    # 0 where it is not known.
    total: Number
    season: Number
    turn: Number
    kickoff_yards_to_goal: Number
    touchback_yards_to_goal: Number
    overtime: Number
    # 0 where overtime has no clock, or is not played.
    overtime_s: Number
    ties_stand: Number
    # Rounds of overtime to go until a try must be for two, and until there are only tries.
    rounds_to_two: Number
    rounds_to_tries: Number

    def but(self, **changes: Number) -> "Position":
        return replace(self, **changes)

    def __iter__(self) -> Iterator[Number]:
        return iter(astuple(self))


FIELDS = Position.__struct_fields__


_pack_row = struct.Struct(f"{len(FIELDS)}f").pack


def as_rows(positions: Sequence[Position]) -> NDArray[np.float32]:
    packed = bytearray().join([_pack_row(*astuple(position)) for position in positions])
    return np.frombuffer(packed, np.float32).reshape(-1, len(FIELDS))


def either(condition: Number, if_true: Number, if_false: Number) -> Number:
    """`np.where`, without its cost on plain numbers."""
    return if_false + condition * (if_true - if_false)


def is_in_rounds(now: Position) -> Number:
    return (now.overtime == Overtime.IN_ROUNDS) & (now.turn > REGULATION)


def turned(now: Position) -> Position:
    """The same moment, as the other side sees it."""
    return now.but(
        lead=-now.lead,
        timeouts=now.defence_timeouts,
        defence_timeouts=now.timeouts,
        at_home=-now.at_home,
        receives_second_half=-now.receives_second_half,
        spread=-now.spread,
    )


def first_down(now: Position, yards_to_goal: Number) -> Position:
    distance = either(yards_to_goal < 10, yards_to_goal, 10)
    return now.but(stage=SCRIMMAGE, down=1, distance=distance, yards_to_goal=yards_to_goal)


def touchdown(now: Position) -> Position:
    return now.but(stage=TRY, down=0, distance=0, yards_to_goal=0, lead=now.lead + 6)


def touchdown_against(now: Position) -> Position:
    """Seen from the scorers. In overtime, nobody may answer a score by the defence."""
    return touchdown(turned(now)).but(turn=NEXT_SCORE_WINS * (now.turn > REGULATION))


def handed_over(now: Position, yards_to_goal: Number, stage: int = SCRIMMAGE) -> Position:
    """The other side's turn, seen from that side. In rounds the rules place the ball instead."""
    in_rounds = is_in_rounds(now)
    round_ends = in_rounds & (now.turn == ANSWERING)
    resumes = either(round_ends, TOSS, either(now.rounds_to_tries <= 0, TRY, SCRIMMAGE))
    stages = either(in_rounds, resumes, stage)
    spot = either(in_rounds, ROUND_START_YARDS_TO_GOAL, yards_to_goal)
    snapped = stages == SCRIMMAGE
    later = now.turn + ((now.turn > REGULATION) & (now.turn < NEXT_SCORE_WINS))
    return turned(now).but(
        stage=stages,
        down=1 * snapped,
        distance=either(spot < 10, spot, 10) * snapped,
        yards_to_goal=spot * (stages <= KICKOFF),
        turn=either(round_ends, OPENING, later),
        rounds_to_two=now.rounds_to_two - round_ends,
        rounds_to_tries=now.rounds_to_tries - round_ends,
    )


def kicking_off(now: Position, points: Number) -> Position:
    """After the attacker's field goal or try, seen from the receivers."""
    return handed_over(now.but(lead=now.lead + points), now.kickoff_yards_to_goal, KICKOFF)


def missed_kick_spot(yards_to_goal: Number, overtime: Number) -> Number:
    """The NFL gives up the ball at the spot of the kick, and college at the spot of the snap."""
    is_nfl = overtime != Overtime.IN_ROUNDS
    spot = 100 - yards_to_goal - is_nfl * _HOLDER_DEPTH_YARDS
    spot = either(spot > PUNT_TOUCHBACK_YARDS_TO_GOAL, PUNT_TOUCHBACK_YARDS_TO_GOAL, spot)
    return either(spot < 1, 1, spot)


def winning_toss(now: Position) -> Position:
    """The side that looks on has the ball first."""
    in_rounds = is_in_rounds(now)
    stage = either(in_rounds, either(now.rounds_to_tries <= 0, TRY, SCRIMMAGE), KICKOFF)
    snapped = stage == SCRIMMAGE
    spot = either(in_rounds, ROUND_START_YARDS_TO_GOAL * snapped, now.kickoff_yards_to_goal)
    opens = (now.period == 1) & (now.clock_s == 900) & (now.lead == 0)
    return now.but(
        stage=stage,
        down=1 * snapped,
        distance=10 * snapped,
        yards_to_goal=spot,
        receives_second_half=either(opens, -1, now.receives_second_half * (now.period <= 2)),
    )


def opening_turn(overtime: Number) -> Number:
    return either(overtime == Overtime.SUDDEN_DEATH, NEXT_SCORE_WINS, OPENING)


def is_decided(now: Position) -> Number:
    """Whether the rules of overtime have given the game to the side that leads."""
    opening_touchdown = (now.stage == TRY) & (now.overtime == Overtime.MODIFIED)
    unanswerable = (now.turn >= ANSWERING) | (opening_touchdown & (now.turn == OPENING))
    turns_taken = (now.turn == NEXT_SCORE_WINS) & (now.stage != TRY)
    round_ended = (now.stage == TOSS) & (now.turn > REGULATION)
    return ((now.lead > 0) & unanswerable) | ((now.lead != 0) & (turns_taken | round_ended))


def is_settled(now: Position) -> Number:
    """Whether the side that leads has won, though the game may not be over."""
    no_time_to_kick = (now.stage == KICKOFF) & (now.clock_s == 0) & (now.clock_estimated == 0)
    runs_out = (no_time_to_kick & (now.lead != 0)) | (can_kneel_out(now) & (now.lead > 0))
    return is_decided(now) | (runs_out & (now.period == 4))


def can_kneel_out(now: Position) -> Number:
    """Whether the attacker can use up the period by kneeling, whatever the defence does."""
    stoppages = either(now.defence_timeouts == UNKNOWN_TIMEOUTS, 3, now.defence_timeouts)
    kneels = 4 - now.down
    run_offs = kneels + (now.pace == Pace.RUNNING) - stoppages
    burnable_s = _RUN_OFF_S * run_offs * (run_offs > 0) + kneels
    in_reach = (now.clock_s <= burnable_s) & (now.clock_s <= TWO_MINUTE_WARNING_S)
    is_sure = (now.clock_estimated == 0) & (now.yards_to_goal <= _KNEELING_ROOM_YARDS_TO_GOAL)
    return (now.stage == SCRIMMAGE) & in_reach & is_sure & (burnable_s > 0)


def plays_overtime(now: Position) -> Number:
    return (now.overtime_s > 0) | (now.ties_stand == 0)


def ends_on_clock(now: Position) -> Number:
    """Whether the half is over when this period's clock runs out."""
    return (now.period == 2) | (now.period == 4) | ((now.period > 4) & (now.ties_stand == 1))


def has_next_half(now: Position) -> Number:
    return (now.period == 2) | ((now.period == 4) & (now.lead == 0) & plays_overtime(now))


def next_half(now: Position) -> Position:
    """The toss that opens the second half, or overtime."""
    to_overtime = now.period == 4
    timeouts = either(to_overtime & (now.ties_stand == 1), 2, 3)
    return now.but(
        stage=TOSS,
        down=0,
        distance=0,
        yards_to_goal=0,
        period=now.period + 1,
        clock_s=either(to_overtime, now.overtime_s, 900),
        pace=Pace.NONE,
        clock_estimated=0,
        timeouts=timeouts,
        defence_timeouts=timeouts,
        turn=to_overtime * opening_turn(now.overtime),
    )


def chance_of_toss(now: Position) -> Number:
    """The first half's kickoff settles the second's."""
    return 0.5 + 0.5 * now.receives_second_half * (now.period == 3)


def must_go_for_two(now: Position) -> Number:
    return (now.turn > REGULATION) & (now.rounds_to_two <= 0)


def may_punt(now: Position) -> Number:
    """Not in rounds, nor where giving up the ball gives up the game."""
    in_rounds = is_in_rounds(now)
    return (in_rounds | ((now.turn >= ANSWERING) & (now.lead < 0))) == 0
