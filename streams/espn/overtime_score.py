"""The score at each snap of a college overtime, where a row's own figure is often a later one.

Points come from scoring rows. A row's figure counts only for points that a lost row could have
brought, and only if the rules allow a snap at that score.
"""

from engine.college_doubts import can_snap_with_lead, starts_afresh
from engine.events import Side, Situation, opponent
from engine.state import TOUCHDOWN_POINTS
from streams.espn import ball
from streams.espn.score import Score, ScoreKeeper, stated_score, try_points
from streams.espn.shapes import Row


class OvertimeScore:
    def __init__(self, keeper: ScoreKeeper, level: Score | None) -> None:
        self._keeper, self._level = keeper, level
        # The sides whose points may be missing, since the latest scoring row.
        self._unseen: set[Side] = set()

    def begin(self) -> None:
        """Overtime starts level, whatever the rows of regulation added up to."""
        if self._level:
            self._keeper.settle(self._level)
            self._level = None

    def at_snap(
        self, row: Row, words: str, points: int, side: Side, latest: Situation | None
    ) -> None:
        self._note_gap(row, side, latest)
        score, stated = self._keeper.score, stated_score(row)
        if stated and points:
            extra = try_points(words) if points == TOUCHDOWN_POINTS else 0
            stated = stated.plus(side, -points - (extra or 0))
        if stated and stated.reaches(score) and can_snap_with_lead(stated.lead(side)):
            risen = {"home": stated.home > score.home, "away": stated.away > score.away}
            if all(name in self._unseen for name, rose in risen.items() if rose):
                self._keeper.settle(stated)
        if points or self._keeper.score != score:
            self._unseen = set()

    def is_late(self, side: Side, latest: Situation | None) -> bool:
        """A side that has just taken the lead does not snap again: this retells a play or a try."""
        scored = latest is not None and latest.phase == "kickoff"
        return scored and self._keeper.score.lead(side) > 0

    def _note_gap(self, row: Row, side: Side, latest: Situation | None) -> None:
        if latest is None or latest.possession is None:
            if row.scoring_play:
                # Some games list only their scores, and not all of those.
                self._unseen = {"home", "away"}
            elif latest and not self._keeper.score.lead(side):
                # The other side's whole possession may be missing.
                self._unseen.add(opponent(side))
            return
        down, spot = row.start.down if row.start else None, ball.yards_to_goal(row.start, side)
        carries_on = latest.phase == "scrimmage" and latest.possession == side
        if not carries_on or starts_afresh(down, spot, latest.yards_to_goal):
            self._unseen |= {latest.possession, opponent(side)}
