"""The chances of win, tie and loss in any position, with the network run once for all of them.

The network knows snaps and kickoffs. A toss is the mean of its two outcomes, and a try the better
of its two choices, so those are exact to the rules. Each question returns a function, to be called
after `answer`.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models import position as rules
from models.along_field import KNOTS
from models.kicking import Kicking
from models.play_time import chance_of_next_snap
from models.position import (
    ANSWERING,
    FIELDS,
    KICKOFF,
    REGULATION,
    SCRIMMAGE,
    TOSS,
    TRY,
    Pace,
    Position,
    as_rows,
)

Choice = Literal["go", "punt", "field_goal", "extra_point", "two_point"]
# Win, tie and loss. Plain numbers, since an array of three costs more than its arithmetic.
Chances = Sequence[float]
Later = Callable[[], Chances]
# One row of chances for each of the `KNOTS`.
LaterAlongField = Callable[[], NDArray[Any]]
Network = Callable[[NDArray[np.float32]], NDArray[np.float32]]

_WON, _TIED, _LOST, _EVEN = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0), (0.5, 0.0, 0.5)
# Any play, and any field goal, uses up this much of the clock.
_LAST_PLAY_S, _LAST_KICK_S = 3, 4
# With more than this left, a side that could kneel out a half still tries to score.
_LAST_KNEEL_S = 40
# By period: with no more than this left, the kicks are weighed at every snap.
_KICKS_WITHIN_S = {2: 10, 4: 120}
# Nobody punts from nearer, so nothing says what would come of it.
NEAREST_PUNT_YARDS_TO_GOAL = 30
# Overtime's last drive counts as regulation's: wholly with the first left, not with the second.
_LAST_DRIVE_S = 20, 60
_TRY_WORTH: dict[int, Choice] = {1: "extra_point", 2: "two_point"}
_HANDOVERS = (Pace.POSSESSION_ENDED, Pace.PUNT)
_BALL = slice(FIELDS.index("distance"), FIELDS.index("yards_to_goal") + 1)
_PERIOD, _RECEIVES = FIELDS.index("period"), FIELDS.index("receives_second_half")
_KNOT_BALLS = np.stack([np.minimum(KNOTS, 10), KNOTS], axis=1).astype(np.float32)


class Option(NamedTuple):
    chances: Chances
    # That the attempt itself comes off. A punt attempts nothing.
    success: float | None


class _Ending(NamedTuple):
    """The half ends as things stand: because it must, or if the attacker chooses to kneel."""

    chances: Later
    is_forced: bool


def worth(chances: Chances) -> float:
    """A tie counts as half a win, as it does in the standings."""
    return chances[0] + chances[1] / 2


class Lookahead:
    def __init__(self, network: Network, kicking: Kicking, punt_weights: NDArray[Any]) -> None:
        self._network, self._kicking, self._punt_weights = network, kicking, punt_weights
        self._positions: list[Position] = []
        self._first_downs: list[Position] = []
        self._answers: list[Chances] = []
        self._along_field: list[NDArray[Any]] = []
        self._past_kick = False

    def chances(self, now: Position) -> Later:
        if now.stage == TOSS:
            return self._toss(now)
        if is_over(now):
            return lambda: _as_it_stands(now)
        if now.stage == TRY:
            options = self.try_options(now)
            return lambda: max([option.chances for option in options().values()], key=worth)
        index, answers = len(self._positions), self._answers
        self._positions.append(now)
        played: Later = lambda: answers[index]  # noqa: E731
        if ending := self._ending(now):
            played = ending.chances if ending.is_forced else _no_worse(played, ending.chances, now)
        if now.turn == ANSWERING and now.ties_stand and now.lead < -rules.FIELD_GOAL_POINTS:
            played = self._needing_a_touchdown(now, played)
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

    def keeping_the_ball(self, now: Position) -> LaterAlongField:
        """Our chances with a first down."""
        midfield = rules.first_down(now, 50)
        if is_over(midfield):
            return lambda: _everywhere(_as_it_stands(now))
        index, answers, ending = len(self._first_downs), self._along_field, self._ending(midfield)
        self._first_downs.append(midfield)
        if ending is None:
            return lambda: answers[index]
        if ending.is_forced:
            return lambda: _everywhere(ending.chances())
        return lambda: np.array(
            [_best_of([each, ending.chances()], now) for each in answers[index]]
        )

    def losing_the_ball(self, now: Position) -> LaterAlongField:
        """Our chances once they have a first down, by their own yards to goal."""
        theirs = rules.handed_over(now, 1)
        if theirs.stage == SCRIMMAGE and not rules.is_in_rounds(now):
            along_field = self.keeping_the_ball(theirs)
            return lambda: along_field()[:, ::-1]
        anywhere = self.against(theirs)
        return lambda: _everywhere(anywhere())

    def punting(self, now: Position) -> LaterAlongField:
        """Our chances after each ending that `punt_weights` weighs."""
        received = self.losing_the_ball(now.but(pace=Pace.PUNT))
        returned = self.against(rules.touchdown_against(now.but(pace=Pace.POSSESSION_ENDED)))
        muffed = self.keeping_the_ball(now.but(pace=Pace.RUNNING))
        return lambda: np.concatenate([received(), muffed(), [returned()]])

    def try_options(self, now: Position) -> Callable[[], dict[Choice, Option]]:
        attempts = self._kicking.tries(now.season)[rules.must_go_for_two(now) :]
        kickoff = rules.kicking_off(now, 0)
        failed = self.against(kickoff)
        good = [self.against(kickoff.but(lead=kickoff.lead - points)) for points, _ in attempts]
        return lambda: {
            _TRY_WORTH[points]: Option(_mix(rate, scored(), failed()), rate)
            for (points, rate), scored in zip(attempts, good, strict=True)
        }

    def answer(self) -> None:
        asked, count = self._positions + self._first_downs, len(self._positions)
        if not asked:
            return
        rows = as_rows(asked)
        if self._first_downs:
            rows = rows.repeat([1] * count + [len(KNOTS)] * len(self._first_downs), axis=0)
            rows[count:].reshape(-1, len(KNOTS), len(FIELDS))[..., _BALL] = _KNOT_BALLS
        is_unsaid = any(now.period <= 2 and not now.receives_second_half for now in asked)
        chances = self._whoever_receives(rows) if is_unsaid else self._network(rows)
        self._answers += chances[:count].tolist()
        self._along_field += list(chances[count:].reshape(-1, len(KNOTS), 3))

    def _whoever_receives(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        """Where nobody has said who receives after the half, the mean of each side doing so."""
        unknown = np.flatnonzero((rows[:, _PERIOD] <= 2) & (rows[:, _RECEIVES] == 0))
        both = np.concatenate([rows, rows[unknown]])
        both[unknown, _RECEIVES], both[len(rows) :, _RECEIVES] = 1, -1
        chances = self._network(both)
        chances[unknown] = (chances[unknown] + chances[len(rows) :]) / 2
        return chances[: len(rows)]

    def _ending(self, now: Position) -> _Ending | None:
        """In a half's last seconds, some outcomes are known exactly."""
        if now.clock_s > _LAST_KNEEL_S or now.clock_estimated or not rules.ends_on_clock(now):
            return None
        if not rules.has_next_half(now):
            return None
        is_last_play = now.clock_s <= _LAST_PLAY_S
        if is_last_play and (now.pace in _HANDOVERS or (now.stage == KICKOFF and not now.clock_s)):
            return _Ending(self._at_the_end(now), is_forced=True)
        return _Ending(self._at_the_end(now), is_forced=False) if rules.can_kneel_out(now) else None

    def _needing_a_touchdown(self, now: Position, played: Later) -> Later:
        """Overtime's last drive is then regulation's, which the network knows far better.

        Here it cannot be right: its chance of a win may only rise with the lead, yet a side 4
        behind must play for the win where one 3 behind kicks for the tie.
        """
        wholly_s, not_at_all_s = _LAST_DRIVE_S
        share = min((not_at_all_s - now.clock_s) / (not_at_all_s - wholly_s), 1)
        if share <= 0:
            return played
        # From 7 behind a touchdown and two points win, and from 8 the same plays tie.
        scoring = self.chances(now.but(period=4, turn=REGULATION, lead=max(now.lead, -7)))
        reward = _WON if now.lead >= -7 else _TIED if now.lead == -8 else _LOST
        return _mixed(share, lambda: _mix(worth(scoring()), reward, _LOST), played)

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
        good = self._kicking.field_goals(now.season)[int(now.yards_to_goal) - 1]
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
        # A side can always give up ground before it punts.
        nearest = int(max(now.yards_to_goal, NEAREST_PUNT_YARDS_TO_GOAL))
        endings, weights = self.punting(now), self._punt_weights[nearest - 1 :]
        return lambda: _best_of((weights @ endings()).tolist(), now)

    def _at_the_end(self, now: Position) -> Later:
        if rules.has_next_half(now):
            return self.chances(rules.next_half(now))
        return lambda: _as_it_stands(now)

    def _toss(self, now: Position) -> Later:
        if now.turn and now.rounds_to_tries <= 0 and now.lead == 0:
            return lambda: _EVEN
        ours, share = self.chances(rules.winning_toss(now)), rules.chance_of_toss(now)
        theirs = self.against(rules.winning_toss(rules.turned(now)))
        return _mixed(share, ours, theirs)


def is_over(now: Position) -> bool:
    return bool(now.period >= 4 and rules.is_settled(now))


def _as_it_stands(now: Position) -> Chances:
    return _WON if now.lead > 0 else _LOST if now.lead < 0 else _TIED


def _everywhere(chances: Chances) -> NDArray[Any]:
    return np.array([chances] * len(KNOTS))


def _mix(share: float, first: Chances, second: Chances) -> Chances:
    (win, tie, lose), (else_win, else_tie, else_lose), rest = first, second, 1 - share
    return (
        share * win + rest * else_win,
        share * tie + rest * else_tie,
        share * lose + rest * else_lose,
    )


def _mixed(share: float, first: Later, second: Later) -> Later:
    return first if share == 1 else lambda: _mix(share, first(), second())


def _no_worse(played: Later, within_reach: Later, now: Position) -> Later:
    return lambda: _best_of([played(), within_reach()], now)


def _best_of(choices: Sequence[Chances], now: Position) -> Chances:
    """The best of chances that only rise, only rises too."""
    wins, _, losses = zip(*choices, strict=True)
    win, lose = max(wins), min(losses)
    return win, max(1 - win - lose, 0) * now.ties_stand, lose
