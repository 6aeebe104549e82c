"""College overtime: rounds of one possession each, with no clock.

Feeds may number every overtime 5, so a round's number comes from counting possessions in pairs. An
odd count opens a round, and an even one answers.
"""

from msgspec.structs import replace

from engine.college_doubts import breaks_rules, is_out_of_turn, unplaced
from engine.events import VAGUE_KINDS, Play, opponent
from engine.next_ball import first_down
from engine.rules import REGULATION_PERIODS, Rules
from engine.state import TOUCHDOWN_POINTS, Ball, GameState, scoring
from models.position import ROUND_START_YARDS_TO_GOAL

_TRY_YARDS_TO_GOAL = 3


def round_number(possession: int) -> int:
    return (possession + 1) // 2


def possession_in_rounds(previous: GameState, play: Play, ball: Ball) -> int:
    if play.period <= REGULATION_PERIODS:
        return 0
    assert play.before is not None
    count, was = max(previous.overtime_possession, 1), previous.ball
    if play.kind in VAGUE_KINDS:
        return count
    margin = play.before.home_score - play.before.away_score
    if previous.overtime_unclear:
        count += ball.attacker != was.attacker
    elif was.stage in ("scrimmage", "try") and previous.overtime_possession:
        # The play that ended a possession was lost, or its try has no row.
        count += ball.attacker != was.attacker or (was.stage, ball.stage) == ("try", "scrimmage")
    count = max(count, 2 * (play.period - REGULATION_PERIODS) - 1)
    if previous.lead("home") and not margin and ball.stage == "scrimmage":
        # The answer drew level on a play that was lost, so this snap opens a round.
        count += count % 2 == 0
    trails = margin < 0 if ball.attacker == "home" else margin > 0
    # Only the side that answers can be behind.
    return count + (trails and count % 2 == 1)


def _is_lone_try(before: GameState, rules: Rules) -> bool:
    """Feeds may give a late round's two-point play as an ordinary snap."""
    near = before.ball.stage == "scrimmage" and before.ball.yards_to_goal <= _TRY_YARDS_TO_GOAL
    return near and _is_tries_only(before.overtime_possession, rules)


def _is_tries_only(possession: int, rules: Rules) -> bool:
    return rules.tries_only_from is not None and round_number(possession) >= rules.tries_only_from


def step_in_rounds(
    previous: GameState, before: GameState, play: Play, after: GameState, rules: Rules
) -> tuple[GameState, GameState]:
    """The states at the snap and at the whistle. One that cannot be trusted places no ball."""
    if _is_lone_try(before, rules):
        before = replace(before, ball=Ball("try", before.ball.attacker))
        if play.kind in VAGUE_KINDS:
            after = replace(after, ball=before.ball)
    follows = (previous.home_score, previous.away_score) == (before.home_score, before.away_score)
    unclear = breaks_rules(before) or (follows and is_out_of_turn(previous, before.ball))
    # After a jump in the score, or any other doubt, only the feed's final ends the game.
    may_end = follows and not unclear and not play.under_review
    settled = _settle_round(before, play, after, rules, may_end)
    goes_on = settled.overtime_possession == before.overtime_possession
    if (unclear and goes_on) or (breaks_rules(settled) and not play.under_review):
        settled = unplaced(replace(after, ball=before.ball))
    return unplaced(before) if unclear else before, settled


def _settle_round(
    before: GameState, play: Play, after: GameState, rules: Rules, may_end: bool
) -> GameState:
    scorer, points = scoring(before, after.home_score, after.away_score)
    attacker, count = before.ball.attacker, before.overtime_possession
    answers, tied = count % 2 == 0, after.home_score == after.away_score
    ended = _ends_possession(before, play, after, points)
    takes_lead = points and after.lead(scorer) > 0 and (answers or scorer != attacker)
    if (takes_lead or (ended and answers and not tied)) and may_end:
        last = scorer if points else attacker
        return replace(after, ball=Ball("over", last, touchdown=points >= TOUCHDOWN_POINTS))
    if not ended:
        return after
    if answers:
        return _next_round(replace(after, ball=before.ball), rules)
    start = None if _is_tries_only(count, rules) else ROUND_START_YARDS_TO_GOAL
    other = opponent(attacker)
    return replace(
        after,
        ball=first_down(other, start, known=True) if start else Ball("try", other),
        possession_start_yards_to_goal=start,
        overtime_possession=count + 1,
    )


def _ends_possession(before: GameState, play: Play, after: GameState, points: int) -> bool:
    if play.kind in VAGUE_KINDS and not points:
        return False
    if before.ball.stage == "try":
        return True
    if points:
        return after.ball.stage != "try"
    changed_hands = after.ball.attacker != before.ball.attacker
    return changed_hands or play.turnover or after.ball.stage != "scrimmage"


def _next_round(state: GameState, rules: Rules) -> GameState:
    """Who goes first is a choice, so it is unknown until the snap."""
    count, toss = state.overtime_possession + 1, Ball("toss", state.ball.attacker)
    state = replace(
        state, ball=toss, possession_start_yards_to_goal=None, overtime_possession=count
    )
    if rules.last_new_timeout_in and round_number(count) > rules.last_new_timeout_in:
        return state
    timeouts = rules.overtime_timeouts
    return replace(state, home_timeouts=timeouts, away_timeouts=timeouts)
