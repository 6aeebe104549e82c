"""Turns ESPN's rows into plays, in one pass: each play depends only on its row and those before."""

from engine.events import (
    PHASE_OF_KIND,
    GameInfo,
    GameStatus,
    Phase,
    Play,
    PlayKind,
    Side,
    Situation,
    opponent,
)
from engine.rules import REGULATION_PERIODS, college_rules, half_of, nfl_rules
from models.position import ROUND_START_YARDS_TO_GOAL, SAFETY_KICK_YARDS_TO_GOAL
from streams.documents import Report
from streams.espn import ball, kinds
from streams.espn.clock import GameClock, Timed, shown_s
from streams.espn.overtime_score import OvertimeScore
from streams.espn.score import Score, Scored, ScoreKeeper, likely_scorer
from streams.espn.shapes import Row
from streams.espn.sides import Sides
from streams.espn.timeouts import Timeouts
from streams.timestamps import as_written


class PlayReader:
    def __init__(
        self,
        sides: Sides,
        info: GameInfo,
        status: GameStatus,
        headline: Score | None,
        level: Score | None,
        report: Report,
    ) -> None:
        rules = nfl_rules(info.season, info.postseason)
        self._rules = college_rules(info.season) if sides.college else rules
        self.plays: list[Play] = []
        self.snapped_at_s: dict[str, float] = {}
        self._sides, self._headline, self._report = sides, headline, report
        self._final = status.status == "final"
        self._clock = GameClock(sides.college, rules.overtime_s)
        self._timeouts = Timeouts(sides, rules.overtime_timeouts, report)
        self._keeper = ScoreKeeper(headline, self._final)
        self._overtime = OvertimeScore(self._keeper, level)
        self._half = 0
        self._latest_facts: tuple[object, ...] = ()
        # How the latest snap of this half left the game.
        self._latest: Situation | None = None

    def read(self, row: Row) -> None:
        words = kinds.ruling(row)
        kind = kinds.kind_of(row, words)
        if half_of(row.period.number) != self._half:
            self._half, self._latest = half_of(row.period.number), None
        if self._alternates(row):
            self._overtime.begin()
        self._timeouts.enter(row.period.number)
        if kind == "period_end":
            self._end_period(row)
        elif kind == "timeout":
            if self._timeouts.call(row):
                self._stop(row, kind, self._keeper.score)
        elif kind != "note" and not self._repeats(row, kind):
            self._snap(row, kind, words)
            self._timeouts.settle_challenge(row)

    def _repeats(self, row: Row, kind: PlayKind) -> bool:
        """The same snap under a second id. Only a foul can leave the ball where it was."""
        facts = row.text, row.start, row.end
        repeats = facts == self._latest_facts and kind != "penalty" and row.start != row.end
        self._latest_facts = facts
        return repeats and bool(row.text)

    def _end_period(self, row: Row) -> None:
        score, period = self._keeper.score, row.period.number
        if period >= REGULATION_PERIODS:
            if self._alternates(row):
                return
            # This row decides the game by its score, so the header must bear it out.
            if score.home != score.away and score != self._headline:
                if not (self._final and self._headline and row.type_id == kinds.END_OF_GAME):
                    return
                score = self._headline
        self._stop(row, "period_end", score)

    def _stop(self, row: Row, kind: PlayKind, score: Score) -> None:
        period = row.period.number
        clock_s = self._clock.at_snap(Timed(period, shown_s(row), kind))
        closes = kind == "period_end" and period >= REGULATION_PERIODS
        # A timeout's clock is too often wrong to place the plays that follow it.
        self._add(
            row,
            Play(
                revision=0,
                id=str(row.id),
                order=self._clock.order(period, None, closes),
                kind=kind,
                period=period,
                clock_s=clock_s,
                after=Situation(home_score=score.home, away_score=score.away),
                home_timeouts=self._timeouts.left("home"),
                away_timeouts=self._timeouts.left("away"),
                text=(row.text or "")[:2000].strip() or None,
            ),
        )

    def _snap(self, row: Row, kind: PlayKind, words: str) -> None:
        points = self._keeper.points_of(row, kind, words)
        if self._alternates(row) and self._is_counted_already(row, kind, points):
            return
        phase = self._phase(row, kind, points)
        side = self._snapper(row, phase, words)
        if side is None:
            team = row.start.team.id if row.start and row.start.team else None
            self._report(f"play {row.id} is left out: its team, {team}, is neither side")
            return
        if points and self._is_told_again(row, phase, side):
            self._report(f"play {row.id} is left out: it repeats the score just before it")
            return
        if self._alternates(row):
            self._overtime.at_snap(row, words, points, side, self._latest)
            if not points and self._overtime.is_late(side, self._latest):
                self._report(f"play {row.id} is left out: its possession has ended in a score")
                return
        score, scored = self._score(row, words, points, phase, side)
        if phase == "scrimmage":
            before = ball.at_snap(row, score, side, self._latest, self._sides.college)
        else:
            spot = ball.kickoff_spot(row, words, side) if kind == "kickoff" else None
            before = _dead_ball(score, phase, side, spot)
        after, kept = self._after(row, kind, words, before, scored)
        turnover = ball.is_turnover(row, kind, words, kept)
        stops = kept is False or (kind != "penalty" and "incomplete" in words)
        clock_s = self._clock.at_snap(
            Timed(
                row.period.number, shown_s(row), kind, side, row.stat_yardage, bool(scored), stops
            )
        )
        self._latest = after
        self._add(
            row,
            Play(
                revision=0,
                id=str(row.id),
                order=self._clock.order(row.period.number, clock_s, closes=False),
                kind=kind,
                period=row.period.number,
                clock_s=clock_s,
                before=before,
                after=after,
                home_timeouts=self._timeouts.left("home"),
                away_timeouts=self._timeouts.left("away"),
                yards=ball.gain(row, words) if kind in kinds.CARRIES and not turnover else None,
                turnover=turnover,
                under_review="under review" in words,
                clock_stopped=ball.stops_clock(words) if kind in kinds.CARRIES else None,
                text=(row.text or "")[:2000].strip() or None,
            ),
        )

    def _is_told_again(self, row: Row, phase: Phase, side: Side) -> bool:
        """The side that has just scored does so again, with no kickoff and no new points."""
        latest = self._latest
        just_scored = (
            latest is not None and latest.phase in ("kickoff", "try") and latest.possession == side
        )
        return just_scored and phase == "scrimmage" and self._keeper.shows_no_change(row)

    def _alternates(self, row: Row) -> bool:
        return self._sides.college and row.period.number > REGULATION_PERIODS

    def _is_counted_already(self, row: Row, kind: PlayKind, points: int) -> bool:
        """A late row would pass for a new possession, and could end a college overtime."""
        if points and self._keeper.is_behind(row):
            self._report(f"play {row.id} is left out: its score belongs to an earlier overtime")
            return True
        after_score = self._latest is not None and self._latest.phase == "kickoff"
        spot = ball.yards_to_goal(row.start, self._sides.at(row.start) or "home")
        # A foul on a try that its touchdown's row has settled.
        return kind == "penalty" and after_score and spot != ROUND_START_YARDS_TO_GOAL

    def _phase(self, row: Row, kind: PlayKind, points: int) -> Phase:
        """A foul between a score and the next kickoff belongs to the try or to that kickoff."""
        if kind in PHASE_OF_KIND:
            return PHASE_OF_KIND[kind]
        if kind != "penalty" or points:
            return "scrimmage"
        has_down = bool(row.start and (row.start.down or 0) > 0)
        latest = self._latest
        if latest is None:
            return "scrimmage" if has_down else "kickoff"
        # College rows carry a down even there.
        trusts_down = not self._sides.college or (self._alternates(row) and latest.phase != "try")
        return "scrimmage" if has_down and trusts_down else latest.phase or "scrimmage"

    def _snapper(self, row: Row, phase: Phase, words: str) -> Side | None:
        stated, at_end = self._sides.at(row.start), self._sides.at(row.end)
        latest = self._latest
        due = latest.possession if latest and latest.phase == phase else None
        if phase == "try" and at_end and not (stated and due):
            return opponent(at_end) if "defensive" in words else at_end
        if phase != "scrimmage" and not (stated and at_end and stated != at_end):
            return due or stated
        names_a_team = row.start and row.start.team and row.start.team.id is not None
        return stated if names_a_team else due

    def _score(
        self, row: Row, words: str, points: int, phase: Phase, side: Side
    ) -> tuple[Score, Scored | None]:
        """The score at the snap, and what the play added."""
        latest = self._latest
        follows = latest is not None and (latest.phase, latest.possession) == (phase, side)
        alternates = self._alternates(row)
        if points:
            likely = likely_scorer(row, words, points, side, self._sides.at(row.end))
            return self._keeper.with_points(row, words, points, likely, not (follows or alternates))
        if not alternates:
            self._keeper.without_points(row, may_have_risen=phase == "kickoff" or not follows)
        return self._keeper.score, None

    def _after(
        self, row: Row, kind: PlayKind, words: str, before: Situation, scored: Scored | None
    ) -> tuple[Situation, bool | None]:
        """The situation at the whistle, and whether the same side has the ball or has scored."""
        score, side = self._keeper.score, before.possession
        assert side is not None
        alternates = self._alternates(row)
        if scored and scored.try_pending:
            return _dead_ball(score, "try", scored.side), scored.side == side
        if kind == "penalty" and before.phase != "scrimmage":
            return _dead_ball(score, before.phase, side), True
        if scored or before.phase == "try":
            safety = scored is not None and scored.points == 2 and before.phase != "try"
            kicker = side if scored is None or before.phase == "try" else scored.side
            kicker = opponent(kicker) if safety else kicker
            spot = SAFETY_KICK_YARDS_TO_GOAL if safety else None
            kept = None if safety else kicker == side
            if alternates:
                return _dead_ball(score, "kickoff", None), kept
            return _dead_ball(score, "kickoff", kicker, spot), kept
        stated = self._sides.at(row.end)
        holder = ball.holder(row, kind, words, before, stated)
        if alternates and kind == "field_goal" and not ("penalty" in words or "1st down" in words):
            # ESPN leaves a blocked kick with the kickers.
            holder = opponent(side)
        if holder is None or (alternates and holder != side):
            return _dead_ball(score, None, None), None if holder is None else False
        if holder != side or kind in ("kickoff", "punt"):
            college = self._sides.college
            after = ball.after_handover(row, kind, words, score, holder, college, self._rules)
            return after, holder == side
        return ball.after_same_possession(row, words, score, before, self._sides.college), True

    def _add(self, row: Row, play: Play) -> None:
        self.plays.append(play)
        if (stamp := as_written(row.wallclock)) and stamp.tzinfo:
            self.snapped_at_s[play.id] = stamp.timestamp()


def _dead_ball(
    score: Score, phase: Phase | None, side: Side | None, yards_to_goal: int | None = None
) -> Situation:
    return Situation(
        home_score=score.home,
        away_score=score.away,
        phase=phase,
        possession=side,
        yards_to_goal=yards_to_goal,
    )
