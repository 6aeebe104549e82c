"""Where the rules put the ball after a play, for whatever the feed leaves unsaid."""

from engine.events import VAGUE_KINDS, Play, Side, Situation, opponent
from engine.rules import Rules
from engine.state import TOUCHDOWN_POINTS, Ball, Stage
from models.position import (
    PUNT_TOUCHBACK_YARDS_TO_GOAL,
    SAFETY_KICK_YARDS_TO_GOAL,
    missed_kick_spot,
)

_TYPICAL_NET_PUNT_YARDS = 40


def first_down(attacker: Side, yards_to_goal: int, known: bool) -> Ball:
    spot = min(max(yards_to_goal, 1), 99)
    return Ball("scrimmage", attacker, 1, min(10, spot), spot, known)


def kickoff_to(receiver: Side, rules: Rules) -> Ball:
    return Ball("kickoff", receiver, yards_to_goal=rules.kickoff_yards_to_goal)


def typical_ball(stage: Stage, attacker: Side, rules: Rules) -> Ball:
    if stage == "scrimmage":
        return first_down(attacker, rules.touchback_yards_to_goal, known=False)
    return kickoff_to(attacker, rules) if stage == "kickoff" else Ball(stage, attacker)


def ball_by_rule(ball: Ball, play: Play, scorer: Side, points: int, rules: Rules) -> Ball:
    attacker, defender = ball.attacker, opponent(ball.attacker)
    if ball.stage == "try":
        return ball if play.kind == "penalty" and not points else kickoff_to(defender, rules)
    if points == TOUCHDOWN_POINTS:
        return Ball("try", scorer)
    if points == 3 or points > TOUCHDOWN_POINTS:
        return kickoff_to(opponent(scorer), rules)
    if points == 2:
        return Ball("kickoff", scorer, yards_to_goal=SAFETY_KICK_YARDS_TO_GOAL)
    if ball.stage == "kickoff":
        if play.kind == "penalty":
            return ball
        if play.turnover:
            return first_down(defender, 100 - rules.touchback_yards_to_goal, known=False)
        return typical_ball("scrimmage", attacker, rules)
    return _after_scrimmage(ball, play, rules)


def _after_scrimmage(ball: Ball, play: Play, rules: Rules) -> Ball:
    attacker, defender = ball.attacker, opponent(ball.attacker)
    if play.kind == "punt":
        landing = max(
            ball.yards_to_goal - _TYPICAL_NET_PUNT_YARDS, (100 - PUNT_TOUCHBACK_YARDS_TO_GOAL) // 2
        )
        if play.turnover:
            return first_down(attacker, landing, known=False)
        return first_down(defender, 100 - landing, known=False)
    if play.kind == "field_goal":
        return first_down(defender, missed_kick_spot(ball.yards_to_goal, rules.overtime), False)
    yards = play.yards or 0
    spot = min(max(ball.yards_to_goal - yards, 1), 99)
    if play.turnover:
        return first_down(defender, 100 - spot, known=False)
    # A foul may bring a first down or a loss of down, which its yards do not tell.
    known = ball.known and play.yards is not None and play.kind not in VAGUE_KINDS
    if yards >= ball.distance:
        return first_down(attacker, spot, known)
    down = ball.down if play.kind in VAGUE_KINDS else ball.down + 1
    if down > 4:
        return first_down(defender, 100 - spot, known)
    return Ball("scrimmage", attacker, down, min(ball.distance - yards, spot), spot, known)


def placed(stage: Stage, seen: Situation, expected: Ball, rules: Rules) -> Ball:
    """The ball as the feed gives it, completed from `expected` where the two agree so far."""
    if seen.possession is None:
        attacker = expected.attacker
    else:
        attacker = opponent(seen.possession) if stage == "kickoff" else seen.possession
    if stage == "scrimmage" and seen.down and seen.distance and seen.yards_to_goal:
        distance = min(seen.distance, seen.yards_to_goal)
        return Ball(stage, attacker, seen.down, distance, seen.yards_to_goal)
    if (expected.stage, expected.attacker) != (stage, attacker):
        expected = typical_ball(stage, attacker, rules)
    if stage == "try":
        return expected
    spot = seen.yards_to_goal or expected.yards_to_goal
    if stage == "kickoff":
        return Ball(stage, attacker, yards_to_goal=spot)
    down, distance = seen.down or expected.down, min(seen.distance or expected.distance, spot)
    agrees = (down, distance, spot) == (expected.down, expected.distance, expected.yards_to_goal)
    return Ball(stage, attacker, down, distance, spot, known=expected.known and agrees)
