"""The score, from rows whose own figure is now and then stale, early or junk.

A scoring row is believed when it shows what the play was worth. Any other change needs a second
sign: a kickoff or a gap in the plays that accounts for it, or later snaps that repeat it.
"""

import re
from typing import NamedTuple

from msgspec.structs import replace

from engine.events import MOST_POINTS, PlayKind, Side, opponent
from engine.state import TOUCHDOWN_POINTS
from streams.espn import kinds
from streams.espn.shapes import Row
from streams.espn.sides import Sides

_SNAPS_TO_BELIEVE = 3
_KICK_GOOD = re.compile(r"extra point is good|kick\)|kick attempt good")
_TWO_GOOD = re.compile(r"attempt succeeds|for two-point conversion|attempt successful")
_TRY_FAILED = re.compile(
    r"extra point is|attempt fails|\b(pat|kick|conversion|attempt) (failed|missed|blocked)"
)
_TOUCHDOWN = re.compile(r"for a td|touchdown")
_POINTS_OF_NAME = {"touchdown": TOUCHDOWN_POINTS, "field-goal": 3, "safety": 2}


class Score(NamedTuple):
    home: int
    away: int

    def plus(self, side: Side, points: int) -> "Score":
        if side == "home":
            return Score(min(self.home + points, MOST_POINTS), self.away)
        return Score(self.home, min(self.away + points, MOST_POINTS))

    def lead(self, side: Side) -> int:
        return self.home - self.away if side == "home" else self.away - self.home

    def reaches(self, other: "Score") -> bool:
        return self.home >= other.home and self.away >= other.away

    def gain_since(self, earlier: "Score") -> tuple[Side, int] | None:
        """Who scored and how much, if just one side did."""
        home, away = self.home - earlier.home, self.away - earlier.away
        if home > 0 and away == 0:
            return "home", home
        return ("away", away) if away > 0 and home == 0 else None


class Scored(NamedTuple):
    side: Side
    # Without the try.
    points: int
    try_pending: bool


class ScoreKeeper:
    def __init__(self, headline: Score | None, final: bool) -> None:
        self.score = Score(0, 0)
        self._headline, self._final = headline, final
        # The last score that a scoring row bore out.
        self._proven = self.score
        self._disputed: Score | None = None
        self._disputes = 0
        # The side whose touchdown and try made the score, as its text tells them.
        self._tried: Side | None = None

    def settle(self, score: Score) -> None:
        """Takes a score that is known apart from the rows' own figures."""
        self.score = self._proven = score
        self._disputed = None

    def without_points(self, row: Row, may_have_risen: bool) -> None:
        stated = stated_score(row)
        if stated is None or stated == self.score or self._impossible(stated):
            self._disputed = None
            return
        self._disputes = self._disputes + 1 if stated == self._disputed else 1
        self._disputed = stated
        if may_have_risen and stated.reaches(self.score):
            self.score, self._disputed = stated, None
        elif self._disputes >= _SNAPS_TO_BELIEVE:
            overshot = self._headline and not self._headline.reaches(self.score)
            if stated.reaches(self._proven) or overshot:
                self.score, self._disputed = stated, None

    def with_points(
        self, row: Row, words: str, points: int, likely: Side, after_gap: bool
    ) -> tuple[Score, Scored]:
        """Moves the score on. Gives the score at the snap, and what was scored."""
        before, stated = self.score, stated_score(row)
        extra = try_points(words) if points == TOUCHDOWN_POINTS else 0
        side, gained = likely, points + (extra or 0)
        if shown := stated and self._shown(stated, points):
            before, side, gain = shown
            # The text can tell of the try before the score does.
            gained = gained if gain == points else gain
        elif stated and after_gap and not self._impossible(stated):
            implied = stated.plus(side, -gained)
            before = implied if implied.reaches(before) else before
        side, self.score = self._within_headline(before, side, likely, gained)
        self._disputed = None
        if shown:
            self._proven = self.score
        self._tried = side if points == TOUCHDOWN_POINTS and extra is not None else None
        attempt = row.point_after_attempt
        tried = extra is not None or bool(attempt and attempt.id and attempt.value == 0)
        return before, Scored(side, points, gained == TOUCHDOWN_POINTS and not tried)

    def _within_headline(
        self, before: Score, side: Side, likely: Side, gained: int
    ) -> tuple[Side, Score]:
        """The scorer and the new score, which may pass a live header but never a final one."""
        after, headline = before.plus(side, gained), self._headline
        if not headline or headline.reaches(after) or not headline.reaches(before):
            return side, after
        if headline.reaches(before.plus(likely, gained)):
            # The row has the two sides' scores the wrong way round.
            return likely, before.plus(likely, gained)
        if not self._final:
            return side, after
        return side, Score(*map(min, after, headline))

    def shows_no_change(self, row: Row) -> bool:
        return stated_score(row) == self.score

    def _shown(self, stated: Score, points: int) -> tuple[Score, Side, int] | None:
        """The earlier score from which `stated` is this play's worth, who gained, and how much."""
        worth = range(points, points + 3) if points == TOUCHDOWN_POINTS else (points,)
        doubtful = () if self._impossible(stated) else (self._disputed, self._proven)
        for base in filter(None, (self.score, *doubtful)):
            gain = stated.gain_since(base)
            if gain and gain[1] in worth:
                return base, *gain
        return None

    def _impossible(self, stated: Score) -> bool:
        """A try counted twice, or more than the header shows, unless that is itself behind."""
        if stated.gain_since(self.score) in ((self._tried, 1), (self._tried, 2)):
            return True
        headline = self._headline
        return bool(headline and headline.reaches(self.score) and not headline.reaches(stated))

    def is_behind(self, row: Row) -> bool:
        """Whether the row's score has been passed already."""
        stated = stated_score(row)
        return stated is not None and stated != self.score and self.score.reaches(stated)

    def points_of(self, row: Row, kind: PlayKind, words: str) -> int:
        """What the row scored, not counting a try that is folded in."""
        if not row.scoring_play:
            stated = stated_score(row)
            gain = stated.gain_since(self.score) if stated else None
            # Now and then the flag is missing, where both the type and the score show points.
            scoring_type = row.type_id in kinds.TOUCHDOWNS or row.type_id == kinds.FIELD_GOAL_GOOD
            if not (gain and scoring_type):
                return 0
        if kind in ("extra_point", "two_point"):
            return 2 if kind == "two_point" or "defensive" in words else 1
        if row.type_id in kinds.TOUCHDOWNS:
            return TOUCHDOWN_POINTS
        if row.type_id in (kinds.FIELD_GOAL_GOOD, kinds.SAFETY):
            return 2 if row.type_id == kinds.SAFETY else 3
        if row.scoring_type and row.scoring_type.name in _POINTS_OF_NAME:
            return _POINTS_OF_NAME[row.scoring_type.name]
        if _TOUCHDOWN.search(words):
            return TOUCHDOWN_POINTS
        stated = stated_score(row)
        gain = stated.gain_since(self.score) if stated else None
        return min(gain[1], TOUCHDOWN_POINTS) if gain and gain[1] in (2, 3, 6, 7, 8) else 0


def likely_scorer(row: Row, words: str, points: int, offence: Side, at_end: Side | None) -> Side:
    """Who scored, for when the row's score does not show it."""
    if points == TOUCHDOWN_POINTS:
        return at_end or (
            opponent(offence) if row.type_id in kinds.DEFENSIVE_TOUCHDOWNS else offence
        )
    conceded = points == 2 and ("defensive" in words or row.type_id not in (15, 16))
    return opponent(offence) if conceded else offence


def right_way_round(rows: list[Row], sides: Sides) -> list[Row]:
    """Now and then every row gives the home side the visitors' points, and the other way about."""
    score, credits_offence = Score(0, 0), []
    for row in rows:
        if row.scoring_play and (stated := stated_score(row)):
            by_offence = (
                row.type_id in kinds.TOUCHDOWNS and row.type_id not in kinds.DEFENSIVE_TOUCHDOWNS
            )
            gain, offence, score = stated.gain_since(score), sides.at(row.start), stated
            if gain and offence and (by_offence or row.type_id == kinds.FIELD_GOAL_GOOD):
                credits_offence.append(gain[0] == offence)
    if len(credits_offence) < 2 or any(credits_offence):
        return rows
    return [replace(row, home_score=row.away_score, away_score=row.home_score) for row in rows]


def stated_score(row: Row) -> Score | None:
    home, away = row.home_score, row.away_score
    if home is None or away is None or not (0 <= home <= MOST_POINTS and 0 <= away <= MOST_POINTS):
        return None
    return Score(home, away)


def try_points(words: str) -> int | None:
    """None while the text tells of no try. `pointAfterAttempt.value` is 2 on some that failed."""
    since = _TOUCHDOWN.split(words)[-1]
    # A try that a foul wiped out is taken again.
    since = since.rpartition("no play")[2]
    if _KICK_GOOD.search(since):
        return 1
    if _TWO_GOOD.search(since):
        return 2
    return 0 if _TRY_FAILED.search(since) else None
