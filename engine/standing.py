"""Where a game stands when no play tells: before kickoff, in a delay, at the end."""

from msgspec.structs import replace

from engine.events import GameStatus
from engine.rules import REGULATION_PERIODS, Rules
from engine.state import PREGAME, Ball, GameState, Step

# A tie needs the overtime clock to run out, which no longer run of kneels than this can do.
_TIE_POSSIBLE_WITHIN_S = 120


def standing_step(
    status: GameStatus | None, last: Step | None, last_revision: float, rules: Rules
) -> Step | None:
    """The step that is the game's present, or None where that is simply the last play."""
    state = last.after if last else PREGAME
    if status and status.status == "final":
        assert status.home_score is not None
        assert status.away_score is not None
        final = replace(
            state,
            ball=Ball("over", state.ball.attacker),
            home_score=status.home_score,
            away_score=status.away_score,
        )
        if not _premature(final, last, last_revision > status.revision, rules):
            return Step(None, state, final, "final")
    if status and status.status == "delayed":
        return Step(None, state, state, "delayed")
    if last:
        return None
    started = status is not None and status.status != "scheduled"
    return Step(None, state, state, "in_progress" if started else "scheduled")


def _premature(final: GameState, last: Step | None, play_is_newer: bool, rules: Rules) -> bool:
    """Feeds call a final as the clock reaches zero, with a try or overtime still to come."""
    tied = final.home_score == final.away_score
    if tied and not rules.ties_stand:
        return True
    if last is None:
        return False
    state = last.after
    if tied and (state.period <= REGULATION_PERIODS or state.clock_s > _TIE_POSSIBLE_WITHIN_S):
        return True
    if (final.home_score, final.away_score) == (state.home_score, state.away_score):
        return state.ball.stage == "try" and -2 <= state.lead(state.ball.attacker) <= 0
    scored_since = state.home_score > final.home_score or state.away_score > final.away_score
    return scored_since and play_is_newer
