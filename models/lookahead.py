"""The chances of win, tie and loss in any position, with the network run once for all of them.

The network knows snaps and kickoffs. A toss is the mean of its two outcomes, and a try the better
of its two choices, so those are exact to the rules. Each question returns a function, to be called
after `answer`.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models import position as rules
from models.kicking import Kicking
from models.play_time import chance_of_next_snap
from models.position import FIELDS, KICKOFF, SCRIMMAGE, TOSS, TRY, Pace, Position, as_rows

Choice = Literal["go", "punt", "field_goal", "extra_point", "two_point"]
# Win, tie and loss, along the last axis.
Chances = NDArray[Any]
Later = Callable[[], Chances]
Network = Callable[[NDArray[np.float32]], Chances]

_WON, _TIED, _LOST, _EVEN = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.5, 0, 0.5]])
# Any play, and any field goal, uses up this much of the clock.
_LAST_PLAY_S, _LAST_KICK_S = 3, 4
# With more than this left, a side that could kneel out a half still tries to score.
_LAST_KNEEL_S = 40
# By period: with no more than this left, the kicks are weighed at every snap.
_KICKS_WITHIN_S = {2: 10, 4: 120}
# Nobody punts from nearer, so nothing says what would come of it.
NEAREST_PUNT_YARDS_TO_GOAL = 30
_HANDOVERS = (Pace.POSSESSION_ENDED, Pace.PUNT)
# A first down is scored at these yards to goal, closest where a kick comes into range.
_KNOTS = np.array([1, 4, 10, 20, 28, 35, 42, 50, 62, 75, 90, 99])
_BETWEEN_KNOTS = np.stack([np.interp(range(1, 100), _KNOTS, row) for row in np.eye(len(_KNOTS))], 1)
_BALL = slice(FIELDS.index("distance"), FIELDS.index("yards_to_goal") + 1)
_PERIOD, _RECEIVES = FIELDS.index("period"), FIELDS.index("receives_second_half")
_KNOT_BALLS = np.stack([np.minimum(_KNOTS, 10), _KNOTS], axis=1)


class Option(NamedTuple):
    chances: list[float]
    # That the attempt itself comes off. A punt attempts nothing.
    success: float | None

    @property
    def worth(self) -> float:
        """A tie counts as half a win, as it does in the standings."""
        return self.chances[0] + self.chances[1] / 2


class Lookahead:
    def __init__(self, network: Network, kicking: Kicking) -> None:
        self._network, self._kicking = network, kicking
        self._positions: list[Position] = []
        self._first_downs: list[Position] = []
        self._past_kick = False

    def chances(self, now: Position) -> Later:
        if now.stage == TOSS:
            return self._toss(now)
        if is_over(now):
            return lambda: _as_it_stands(now)
        if now.stage == TRY:
            options = self.try_options(now)
            return lambda: np.array(max(options().values(), key=attrgetter("worth")).chances)
        index = len(self._positions)
        self._positions.append(now)
        played = self._by_the_clock(now, lambda: self._answers[index])
        is_finish = now.turn or now.clock_s <= _KICKS_WITHIN_S.get(now.period, -1)
        if is_finish and now.stage == SCRIMMAGE and not self._past_kick:
            return self._or_kicking(now, played)
        return played

    def against(self, theirs: Position) -> Later:
        """Our chances, in a position that is seen from the other side."""
        # Only a toss that the rules led to ends a round. A feed's may stand for an unknown ball.
        if theirs.stage == TOSS and is_over(theirs):
            return lambda: _as_it_stands(theirs)[::-1]
        later = self.chances(theirs)
        return lambda: later()[::-1]

    def keeping_the_ball(self, now: Position) -> Later:
        """By yards to goal less one, our chances with a first down there."""
        midfield = rules.first_down(now, 50)
        if is_over(midfield):
            return lambda: np.tile(_as_it_stands(now), (99, 1))
        index = len(self._first_downs)
        self._first_downs.append(midfield)
        along_field = self._by_the_clock(midfield, lambda: self._along_field[index])
        return lambda: _BETWEEN_KNOTS @ along_field()

    def losing_the_ball(self, now: Position) -> Later:
        """By their yards to goal less one, our chances once they have a first down there."""
        theirs = rules.handed_over(now, 1)
        if theirs.stage == SCRIMMAGE and not rules.is_in_rounds(now):
            along_field = self.keeping_the_ball(theirs)
            return lambda: along_field()[:, ::-1]
        anywhere = self.against(theirs)
        return lambda: np.tile(anywhere(), (99, 1))

    def punting(self, now: Position, kept: Later | None = None) -> Callable[[Any], Chances]:
        """Our chances after a punt from each of some yards to goal. `kept` is after a muff."""
        received = self.losing_the_ball(now.but(pace=Pace.PUNT))
        returned = self.against(rules.touchdown_against(now.but(pace=Pace.POSSESSION_ENDED)))
        muffed = kept or self.keeping_the_ball(now.but(pace=Pace.RUNNING))
        return lambda spots: (
            self._kicking.punt(spots) @ np.concatenate([received(), muffed(), [returned()]])
        )

    def try_options(self, now: Position) -> Callable[[], dict[Choice, Option]]:
        attempts: list[tuple[Choice, int, float]] = [
            ("extra_point", 1, float(self._kicking.extra_point(now.season))),
            ("two_point", 2, float(self._kicking.two_point(now.season))),
        ]
        if rules.must_go_for_two(now):
            del attempts[0]
        failed = self.against(rules.kicking_off(now, 0))
        good = [self.against(rules.kicking_off(now, points)) for _, points, _ in attempts]
        return lambda: {
            choice: Option((rate * scored() + (1 - rate) * failed()).tolist(), rate)
            for (choice, _, rate), scored in zip(attempts, good, strict=True)
        }

    def answer(self) -> None:
        rows, count = as_rows(self._positions), len(self._positions)
        if self._first_downs:
            along_field = as_rows(self._first_downs)[:, None].repeat(len(_KNOTS), axis=1)
            along_field[..., _BALL] = _KNOT_BALLS
            rows = np.concatenate([rows, along_field.reshape(-1, rows.shape[1])])
        self._answers = self._whoever_receives(rows) if len(rows) else np.empty((0, 3))
        self._along_field = self._answers[count:].reshape(-1, len(_KNOTS), 3)

    def _whoever_receives(self, rows: NDArray[np.float32]) -> Chances:
        """Where nobody has said who receives after the half, the mean of each side doing so."""
        unknown = np.flatnonzero((rows[:, _PERIOD] <= 2) & (rows[:, _RECEIVES] == 0))
        if not len(unknown):
            return self._network(rows)
        both = np.concatenate([rows, rows[unknown]])
        both[unknown, _RECEIVES], both[len(rows) :, _RECEIVES] = 1, -1
        chances = self._network(both)
        chances[unknown] = (chances[unknown] + chances[len(rows) :]) / 2
        return chances[: len(rows)]

    def _by_the_clock(self, now: Position, played: Later) -> Later:
        """In a half's last seconds, some outcomes are known exactly."""
        if now.clock_s > _LAST_KNEEL_S or now.clock_estimated or not rules.ends_on_clock(now):
            return played
        if not rules.has_next_half(now):
            return played
        is_last_play = now.clock_s <= _LAST_PLAY_S
        if is_last_play and (now.pace in _HANDOVERS or (now.stage == KICKOFF and not now.clock_s)):
            ended = self._at_the_end(now)
            return lambda: np.broadcast_to(ended(), played().shape)
        return _no_worse(played, self._at_the_end(now), now) if rules.can_kneel_out(now) else played

    def _or_kicking(self, now: Position, played: Later) -> Later:
        """At the finish so much turns on one kick that the network's smooth curve falls short."""
        # The other side may then have a kick too, but only one is looked past.
        self._past_kick = True
        kicks = [self._field_goal(now), self._punt(now)]
        self._past_kick = False
        in_time = chance_of_next_snap(now)
        too_late = self._at_the_end(now) if in_time < 1 else played
        for kick in filter(None, kicks):
            played = _no_worse(played, _mixed(in_time, kick, too_late), now)
        return played

    def _field_goal(self, now: Position) -> Later | None:
        good = float(self._kicking.field_goal(now.season, now.yards_to_goal))
        ended = now.but(pace=Pace.POSSESSION_ENDED)
        if now.clock_s <= _LAST_KICK_S and not now.clock_estimated and rules.ends_on_clock(now):
            made, missed = self._at_the_end(now.but(lead=now.lead + 3)), self._at_the_end(now)
        elif not good:
            return None
        else:
            spot = rules.missed_kick_spot(now.yards_to_goal, now.overtime)
            missed = self.against(rules.handed_over(ended, spot))
            made = _no_worse(self.against(rules.kicking_off(ended, 3)), missed, now)
        return _mixed(good, made, missed)

    def _punt(self, now: Position) -> Later | None:
        if now.period != 4 or now.lead < 0:
            return None
        punts = self.punting(now)
        # A side can always give up ground before it punts.
        spots = np.arange(max(now.yards_to_goal, NEAREST_PUNT_YARDS_TO_GOAL), 100)
        return lambda: _best_of(punts(spots), now)

    def _at_the_end(self, now: Position) -> Later:
        if rules.has_next_half(now):
            return self.chances(rules.next_half(now))
        return lambda: _as_it_stands(now)

    def _toss(self, now: Position) -> Later:
        if now.turn and now.rounds_to_tries <= 0 and now.lead == 0:
            return lambda: _EVEN
        ours, share = self.chances(rules.winning_toss(now)), rules.chance_of_toss(now)
        theirs = self.against(rules.winning_toss(rules.turned(now)))
        return lambda: share * ours() + (1 - share) * theirs()


def is_over(now: Position) -> bool:
    return bool(now.period >= 4 and rules.is_settled(now))


def _as_it_stands(now: Position) -> Chances:
    chances: Chances = _WON if now.lead > 0 else _LOST if now.lead < 0 else _TIED
    return chances


def _mixed(share: float, first: Later, second: Later) -> Later:
    return first if share == 1 else lambda: share * first() + (1 - share) * second()


def _no_worse(played: Later, within_reach: Later, now: Position) -> Later:
    return lambda: _best_of(np.array(np.broadcast_arrays(played(), within_reach())), now)


def _best_of(choices: Chances, now: Position) -> Chances:
    """Along the first axis. The best of chances that only rise, only rises too."""
    win, lose = choices[..., 0].max(axis=0), choices[..., 2].min(axis=0)
    return np.stack([win, np.maximum(1 - win - lose, 0) * now.ties_stand, lose], axis=-1)
