"""`form`: each side's pre-game ratings, and a tally of its play in this game so far."""

from typing import NamedTuple

from msgspec.structs import replace

from engine.events import MARKER_KINDS, Play, Side, opponent
from engine.state import GameState, Step
from engine.updates import Form, SideForm
from models.ratings.dated import TeamRating
from models.rounding import rounded

# As in a box score, a kneel is a rush and a spike is a pass.
_RUSHES, _PASSES = ("run", "kneel"), ("pass", "spike")
# The kickers' recovery of a kickoff this short is an onside kick, which is no turnover.
_LONGEST_ONSIDE_KICK_YARDS = 25


class SideTally(NamedTuple):
    rushes: int = 0
    rush_yards: int = 0
    passes: int = 0
    pass_yards: int = 0
    valued_plays: int = 0
    # Whole numbers, so that a correction which cancels out leaves later tallies as they were.
    value_millipoints: int = 0
    points_off_turnovers: int = 0


class FootballTally(NamedTuple):
    home: SideTally = SideTally()
    away: SideTally = SideTally()
    # The side whose present possession began with a takeaway.
    off_turnover: Side | None = None

    def shown_in(self, form: Form) -> Form:
        home, away = _showing(form.home, self.home), _showing(form.away, self.away)
        return replace(form, home=home, away=away)


def rated_side(rating: TeamRating | None) -> SideForm:
    return SideForm(*rating) if rating else SideForm()


def tally_after(
    step: Step, value_over_average: float | None, tally: FootballTally | None
) -> FootballTally:
    tally = tally or FootballTally()
    play, before, after = step.play, step.before, step.after
    if play is None or play.kind in MARKER_KINDS:
        return tally
    sides = {"home": tally.home, "away": tally.away}
    attacker = before.ball.attacker
    if before.ball.stage == "scrimmage":
        sides[attacker] = _with_snap(sides[attacker], play, value_over_average)
    taker = taken_by(step, play)
    if taker is None and tally.off_turnover == attacker and before.ball.stage != "kickoff":
        taker = attacker
    if taker and (points := _score(after, taker) - _score(before, taker)) > 0:
        own = sides[taker]
        sides[taker] = own._replace(points_off_turnovers=own.points_off_turnovers + points)
    goes_on = after.ball.attacker == taker and after.ball.stage in ("scrimmage", "try")
    return FootballTally(sides["home"], sides["away"], taker if goes_on else None)


def _with_snap(side: SideTally, play: Play, value: float | None) -> SideTally:
    rushes, rush_yards, passes, pass_yards, valued_plays, value_millipoints, points = side
    # Feeds give no yards for an interception or a spike, and each is an attempt that gained none.
    gained_none = play.kind == "spike" or (play.kind == "pass" and play.turnover)
    if play.kind in _RUSHES and play.yards is not None:
        rushes, rush_yards = rushes + 1, rush_yards + play.yards
    elif play.kind in _PASSES and (play.yards is not None or gained_none):
        passes, pass_yards = passes + 1, pass_yards + (play.yards or 0)
    if value is not None:
        valued_plays, value_millipoints = valued_plays + 1, value_millipoints + round(1000 * value)
    return SideTally(
        rushes, rush_yards, passes, pass_yards, valued_plays, value_millipoints, points
    )


def taken_by(step: Step, play: Play) -> Side | None:
    before, after = step.before, step.after
    if not play.turnover or before.ball.stage == "try":
        return None
    attacker = before.ball.attacker
    if before.ball.stage == "kickoff" and after.ball.stage == "scrimmage":
        travelled = before.ball.yards_to_goal - after.ball.yards_to_goal
        if after.ball.known and travelled <= _LONGEST_ONSIDE_KICK_YARDS:
            return None
    if after.ball.stage in ("scrimmage", "try"):
        return after.ball.attacker
    # A score with its try folded in, or the end of a half.
    return attacker if _score(after, attacker) > _score(before, attacker) else opponent(attacker)


def _score(state: GameState, side: Side) -> int:
    return state.home_score if side == "home" else state.away_score


def _showing(form: SideForm, tally: SideTally) -> SideForm:
    return replace(
        form,
        value_over_average=_per_play(tally.value_millipoints / 1000, tally.valued_plays, 2),
        yards_per_rush=_per_play(tally.rush_yards, tally.rushes, 1),
        yards_per_pass=_per_play(tally.pass_yards, tally.passes, 1),
        points_off_turnovers=tally.points_off_turnovers,
    )


def _per_play(total: float, plays: int, digits: int) -> float | None:
    return rounded(total / plays, digits) if plays else None
