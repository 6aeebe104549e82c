"""Moves many games on at once, from snap to whistle and from whistle to snap."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.rules import PERIOD_S, REGULATION_PERIODS
from models import position as rules
from models.football import GAINS
from models.kicking import KEPT, TOUCHDOWN_AGAINST, Kicking
from models.position import KICKOFF, TOSS, Number, Pace, Position
from training.mdn import Weights, linear
from training.simulation import play_network as network
from training.simulation.observed import Move
from training.simulation.tables import (
    FOUL_YARDS,
    FOULS,
    TOUCHBACKS,
    USUAL_KICKOFF_YARDS_TO_GOAL,
)

Rows = NDArray[np.float32]


class Moved(NamedTuple):
    rows: Rows
    move: NDArray[np.int64]
    over: NDArray[np.bool_]


class _Plays(NamedTuple):
    """The games in which one kind of move was drawn."""

    now: Position
    move: NDArray[np.int64]
    rows: Rows
    features: Rows


class Simulator:
    """`at_home` must be 1 or -1: its sign is how a caller tells which side attacks."""

    def __init__(self, weights: Weights, tables: Mapping[str, Any], seed: int) -> None:
        self._weights, self._tables, self._kicking = weights, tables, Kicking(tables)
        self._rng = np.random.default_rng(seed)
        self._outcome_of: dict[tuple[Move, ...], Callable[[_Plays], Position]] = {
            (Move.GAIN, Move.INCOMPLETE, Move.KNEEL, Move.SPIKE): self._carried,
            (Move.TURNOVER, Move.PUNT): self._given_up,
            (Move.FIELD_GOAL,): self._field_goal,
            FOULS: self._foul,
            (
                Move.RECEIVED,
                Move.SHORT_FIELD,
                Move.RECOVERED,
                Move.RETURNED_TO_SCORE,
            ): self._kickoff,
            (Move.EXTRA_POINT, Move.TWO_POINT): self._try,
            network.TIMEOUT_MOVES: self._next_snap,
        }

    def advance(self, rows: Rows) -> Moved:
        now = Position(*rows.T)
        move, features = self._called(rows)
        no_time_to_kick = (now.stage == KICKOFF) & (now.clock_s == 0) & _is_timed(now)
        move[no_time_to_kick] = Move.NO_TIMEOUT
        move[now.stage == TOSS] = -1
        moved = np.empty_like(rows)
        for moves, outcome in (*self._outcome_of.items(), ((-1,), self._toss)):
            if len(index := np.flatnonzero(np.isin(move, moves))):
                some = rows[index]
                plays = _Plays(Position(*some.T.copy()), move[index], some, features[index])
                for field, values in enumerate(outcome(plays)):
                    moved[index, field] = values
        after = Position(*moved.T)
        over = rules.is_decided(after) | (after.period == 0)
        return Moved(moved, move, over)

    def _called(self, rows: Rows) -> tuple[NDArray[np.int64], Rows]:
        """Each game's move. One that is pointless is called again, as if it were third down."""
        features = network.features_of(np, self._weights, rows)
        move = self._draw(_exp(network.move_logits(np, self._weights, features, rows)))
        barred = self._pointless(Position(*rows.T))
        if len(again := np.flatnonzero(barred[np.arange(len(move)), move])):
            rows = rows[again]
            down = Position(*rows.T).down
            np.minimum(down, 3, out=down)
            features[again] = network.features_of(np, self._weights, rows)
            logits = network.move_logits(np, self._weights, features[again], rows)
            move[again] = self._draw(_exp(logits - 30 * barred[again]))
        return move, features

    def _pointless(self, now: Position) -> NDArray[np.bool_]:
        """What no side would do, under rules that the real plays may never have shown."""
        barred = np.zeros((len(now.lead), len(Move)), bool)
        last_chance = (now.turn >= rules.ANSWERING) & (now.lead < 0)
        last_snap = (now.period >= REGULATION_PERIODS) & (now.clock_s <= 3) & _is_timed(now)
        barred[:, Move.PUNT] = ~rules.may_punt(now) | (last_snap & (now.lead < 0))
        out_of_range = self._kicking.field_goal(now.season, now.yards_to_goal) == 0
        barred[:, Move.FIELD_GOAL] = out_of_range | ((last_chance | last_snap) & (now.lead < -3))
        barred[:, Move.KNEEL] = (last_chance | last_snap) & (now.lead < 0)
        barred[:, Move.SPIKE] = (now.down == 4) | ~_is_timed(now)
        needs_two = (now.turn >= rules.ANSWERING) | (now.clock_s <= 60) & (now.period >= 4)
        barred[:, Move.EXTRA_POINT] = rules.must_go_for_two(now) | (needs_two & (now.lead == -2))
        barred[:, Move.TWO_POINT] = needs_two & (now.lead == 0) & ~rules.must_go_for_two(now)
        return barred

    def _carried(self, plays: _Plays) -> Position:
        now, move, rows, features = plays
        logits = network.yards_logits(np, self._weights, features, rows)
        yards = GAINS[self._draw(_exp(logits))] * (move == Move.GAIN)
        yards = yards - ((move == Move.KNEEL) & (now.yards_to_goal < 99))
        band = np.searchsorted(network.SIDELINE_BANDS_YARDS, yards)
        sideline = linear(np, self._weights["sideline"], features)[np.arange(len(move)), band]
        stops = (move == Move.GAIN) & (self._rng.logistic(size=len(move)) < sideline)
        pace = np.select(
            [move == Move.INCOMPLETE, move == Move.SPIKE, stops],
            [Pace.INCOMPLETE, Pace.SPIKE, Pace.OUT_OF_BOUNDS],
            Pace.RUNNING,
        )
        spot = now.yards_to_goal - yards
        ended = now.but(pace=Pace.POSSESSION_ENDED)
        safety = rules.handed_over(
            ended.but(lead=now.lead - 2), rules.SAFETY_KICK_YARDS_TO_GOAL, KICKOFF
        )
        # A safety in overtime ends the game.
        safety = safety.but(turn=rules.NEXT_SCORE_WINS * (now.turn > 0))
        next_down = now.but(
            down=now.down + 1, distance=now.distance - yards, yards_to_goal=spot, pace=pace
        )
        return _first_of(
            (spot <= 0, rules.touchdown(ended)),
            (spot >= 100, safety),
            (yards >= now.distance, rules.first_down(now.but(pace=pace), spot)),
            (now.down == 4, rules.handed_over(ended, 100 - spot)),
            otherwise=next_down,
        )

    def _given_up(self, plays: _Plays) -> Position:
        punted, at = plays.move == Move.PUNT, plays.now.yards_to_goal.astype(int) - 1
        now = plays.now.but(pace=np.where(punted, Pace.PUNT, Pace.POSSESSION_ENDED))
        chances = np.where(punted[:, None], self._tables["punt"][at], self._tables["turnover"][at])
        ending = self._draw(chances)
        # A side that muffs a punt in overtime, or wins the ball and loses it, has had its turn.
        won_back = now.but(turn=rules.NEXT_SCORE_WINS * (now.turn > 0))
        return _first_of(
            (ending == TOUCHDOWN_AGAINST, rules.touchdown_against(now)),
            (
                (ending >= KEPT) & ~rules.is_in_rounds(now),
                rules.first_down(won_back, ending - KEPT + 1),
            ),
            otherwise=rules.handed_over(now, ending + 1),
        )

    def _field_goal(self, plays: _Plays) -> Position:
        now = plays.now.but(pace=Pace.POSSESSION_ENDED)
        good = self._happens(self._kicking.field_goal(now.season, now.yards_to_goal))
        missed = rules.handed_over(now, rules.missed_kick_spot(now.yards_to_goal, now.overtime))
        return _first_of((good, rules.kicking_off(now, 3)), otherwise=missed)

    def _foul(self, plays: _Plays) -> Position:
        now = plays.now.but(pace=Pace.PENALTY)
        yards = FOUL_YARDS[self._draw(self._tables["foul_yards"][plays.move - FOULS[0]])]
        # Only interference, a spot foul, may take more than half the distance to the goal.
        most = np.where(yards > 15, now.yards_to_goal - 1, now.yards_to_goal // 2)
        yards = np.clip(yards, -((100 - now.yards_to_goal) // 2), most)
        spot = now.yards_to_goal - yards
        is_first = (plays.move == Move.FIRST_DOWN_BY_FOUL) | (yards >= now.distance)
        replayed = now.but(distance=now.distance - yards, yards_to_goal=spot)
        return _first_of((is_first, rules.first_down(now, spot)), otherwise=replayed)

    def _kickoff(self, plays: _Plays) -> Position:
        now, move = plays.now.but(pace=Pace.KICKOFF), plays.move
        chances = self._tables["received"][np.searchsorted(TOUCHBACKS, now.touchback_yards_to_goal)]
        chances[move == Move.SHORT_FIELD] = self._tables["short_field"]
        chances[move == Move.RECOVERED] = self._tables["recovered"]
        spot = self._draw(chances) + 1
        nearer = (now.yards_to_goal - USUAL_KICKOFF_YARDS_TO_GOAL) * (move == Move.RECEIVED)
        received = np.clip(spot - nearer, 1, 99)
        return _first_of(
            (move == Move.RETURNED_TO_SCORE, rules.touchdown(now)),
            (move == Move.RECOVERED, rules.handed_over(now, spot)),
            otherwise=rules.first_down(now, received),
        )

    def _try(self, plays: _Plays) -> Position:
        now, for_two = plays.now, plays.move == Move.TWO_POINT
        rates = self._kicking.two_point(now.season), self._kicking.extra_point(now.season)
        return rules.kicking_off(now, self._happens(np.where(for_two, *rates)) * (1 + for_two))

    def _toss(self, plays: _Plays) -> Position:
        heads = self._happens(rules.chance_of_toss(plays.now))
        now = _first_of((heads, plays.now), otherwise=rules.turned(plays.now))
        return rules.winning_toss(now.but(pace=Pace.NONE))

    def _next_snap(self, plays: _Plays) -> Position:
        now, move, rows, features = plays
        logits = network.seconds_logits(np, self._weights, features, rows, move)
        timed = _is_timed(now)
        now = now.but(
            clock_s=now.clock_s - timed * self._draw(_exp(logits)),
            pace=Pace.NONE,
            timeouts=now.timeouts - timed * (move == Move.OFFENCE_TIMEOUT),
            defence_timeouts=now.defence_timeouts - timed * (move == Move.DEFENCE_TIMEOUT),
        )
        return _first_of((timed & (now.clock_s <= 0), self._next_period(now)), otherwise=now)

    def _next_period(self, now: Position) -> Position:
        """Period 0 stands for a game that is over."""
        return _first_of(
            (np.isin(now.period, (1, 3)), now.but(period=now.period + 1, clock_s=PERIOD_S)),
            (rules.has_next_half(now), rules.next_half(now)),
            otherwise=now.but(period=0),
        )

    def _happens(self, chance: Number) -> Number:
        return self._rng.random(len(chance)) < chance

    def _draw(self, masses: NDArray[Any]) -> NDArray[np.int64]:
        totals = masses.cumsum(axis=1)
        threshold = self._rng.random((len(masses), 1), np.float32) * totals[:, -1:]
        drawn: NDArray[np.int64] = (totals > threshold * 0.999999).argmax(axis=1)
        return drawn


def _is_timed(now: Position) -> Number:
    return (now.turn == rules.REGULATION) | (now.ties_stand == 1)


def _exp(logits: Rows) -> Rows:
    masses: Rows = np.exp(logits - logits.max(axis=1, keepdims=True))
    return masses


def _first_of(*cases: tuple[Number, Position], otherwise: Position) -> Position:
    fields = list(otherwise)
    for condition, case in reversed(cases):
        fields = [
            old if new is old else np.where(condition, new, old)
            for new, old in zip(case, fields, strict=True)
        ]
    return Position(*fields)
