"""Where a game stands when no play tells: before kickoff, in a delay, at the end."""

from msgspec.structs import replace

from engine.events import GameStatus
from engine.rules import REGULATION_PERIODS, Rules
from engine.state import PREGAME, Ball, GameState, Standing, Step, unknowns

# A tie needs the overtime clock to run out, which no longer run of kneels than this can do.
_TIE_POSSIBLE_WITHIN_S = 120


def standing_step(status: GameStatus | None, last: Step | None, rules: Rules) -> Step | None:
    """The step that is the game's present, or None where that is simply the last play."""
    state = last.after if last else PREGAME
    flags = unknowns(state) if last else ("no_plays",)
    said = status.status if status else "scheduled"
    if status and said != "final" and (ahead := _scoreboard_ahead(state, status)):
        flags = (*unknowns(ahead), "plays_behind", *(() if last else flags))
        return Step(None, ahead, ahead, "delayed" if said == "delayed" else "in_progress", flags)
    if last and said not in ("final", "delayed"):
        return None
    # A game said to be under way, with no play to show for it, has been held up.
    standing: Standing = "delayed" if said in ("delayed", "in_progress") else "scheduled"
    if status and said == "final":
        final = _final_state(state, status)
        if not _premature(final, last, rules):
            return Step(None, state, final, "final", flags)
        standing, flags = "in_progress", (*flags, "final_disputed")
    return Step(None, state, state, standing, flags)


def _scoreboard_ahead(state: GameState, status: GameStatus) -> GameState | None:
    """The scoreboard has points that no play has brought yet, so the ball's place is old too."""
    home, away = status.home_score or 0, status.away_score or 0
    ahead = home >= state.home_score and away >= state.away_score and (home, away) != state.scores
    if not ahead or state.ball.stage == "over":
        return None
    return replace(
        state,
        ball=Ball("toss", state.ball.attacker, known=False),
        home_score=home,
        away_score=away,
        possession_start_yards_to_goal=None,
    )


def _final_state(state: GameState, status: GameStatus) -> GameState:
    assert status.home_score is not None
    assert status.away_score is not None
    ball = state.ball
    return replace(
        state,
        ball=Ball("over", ball.attacker, touchdown=ball.touchdown or ball.stage == "try"),
        home_score=status.home_score,
        away_score=status.away_score,
    )


def _premature(final: GameState, last: Step | None, rules: Rules) -> bool:
    """Feeds call a final as the clock reaches zero, with a try or overtime still to come."""
    tied = final.home_score == final.away_score
    if tied and not rules.ties_stand:
        return True
    if last is None or last.play is None:
        return False
    state, overtime = last.after, last.after.period > REGULATION_PERIODS
    if tied and rules.plays_overtime and (not overtime or state.ball.stage == "toss"):
        return True
    if tied and (last.play.clock_s or 0) > _TIE_POSSIBLE_WITHIN_S:
        return True
    if (
        overtime
        and not tied
        and state.ball.stage != "over"
        and min(state.scores) >= max(final.scores)
    ):
        # The loser drew level after the call, and they have played on.
        return True
    if not rules.has_clock(state.period):
        # With no clock to run out there is no early call, and feeds leave failed tries out.
        return False
    if final.scores == state.scores:
        return state.ball.stage == "try" and -2 <= state.lead(state.ball.attacker) <= 0
    scored_since = state.home_score > final.home_score or state.away_score > final.away_score
    return scored_since and last.before.ball.stage == "try" and last.before.scores == final.scores
