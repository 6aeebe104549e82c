"""What college overtime's rules cannot produce, and so shows that a feed has lost its way."""

from msgspec.structs import replace

from engine.state import Ball, GameState
from models.position import ROUND_START_YARDS_TO_GOAL

# Even a run of fouls and sacks hardly takes a possession back this far.
FURTHEST_SNAP_YARDS_TO_GOAL = 65
_MOST_POSSESSION_POINTS = 8
# Feeds disagree with themselves about a spot by as much as a foul moves it.
_LONGEST_FOUL_YARDS = 15


def can_snap_with_lead(lead: int) -> bool:
    """Level, or behind by what one possession brings."""
    return -lead in (0, 3, 6, 7, _MOST_POSSESSION_POINTS)


def starts_afresh(down: int | None, yards_to_goal: int | None, left_at: int | None) -> bool:
    """Whether a side is back at a possession's first snap, far from where it left the ball."""
    at_start = (down, yards_to_goal) == (1, ROUND_START_YARDS_TO_GOAL)
    return (
        at_start
        and abs((left_at or ROUND_START_YARDS_TO_GOAL) - ROUND_START_YARDS_TO_GOAL)
        > _LONGEST_FOUL_YARDS
    )


def breaks_rules(state: GameState) -> bool:
    ball, lead = state.ball, state.lead(state.ball.attacker)
    if ball.stage == "scrimmage":
        too_far = ball.known and ball.yards_to_goal > FURTHEST_SNAP_YARDS_TO_GOAL
        return too_far or not can_snap_with_lead(lead)
    if ball.stage == "try":
        # Once the answering side is ahead there is no try.
        return abs(lead) > _MOST_POSSESSION_POINTS or (
            lead > 0 and state.overtime_possession % 2 == 0
        )
    return ball.stage == "toss" and lead != 0


def is_out_of_turn(previous: GameState, ball: Ball) -> bool:
    """With no change of score: a snap after the end, or one that starts a possession over."""
    was = previous.ball
    if was.stage == "over":
        return True
    if (
        was.attacker != ball.attacker
        or ball.stage != "scrimmage"
        or not previous.overtime_possession
    ):
        return False
    left_at = was.yards_to_goal if was.stage == "scrimmage" and was.known else None
    return previous.overtime_unclear or starts_afresh(ball.down, ball.yards_to_goal, left_at)


def unplaced(state: GameState) -> GameState:
    return replace(
        state,
        ball=Ball("toss", state.ball.attacker, known=False),
        possession_start_yards_to_goal=None,
        overtime_unclear=True,
    )
