"""The clock and the play, as an alert's sentence gives them."""

from engine.alerts.reading import Reading, state_of
from engine.captions import percent, period_clock, rugby_clock, team_name
from engine.college_overtime import round_number
from engine.events import Side, opponent
from engine.rugby.updates import AnyState, RugbyState
from engine.rules import REGULATION_PERIODS
from engine.state import TOUCHDOWN_POINTS, Step
from engine.updates import ExTrySet, State

_SAFETY_POINTS = 2
_KICKS = {"field_goal": "field goal", "extra_point": "extra point", "two_point": "two-point try"}
_GIVEN_AWAY = {
    "punt": "a punt",
    "kickoff": "their own kickoff",
    "field_goal": "a field-goal attempt",
}
_RUGBY_SHOTS = ("conversion", "penalty_goal", "field_goal")
# With these, a rugby play's `team` is the side that is given something.
_RUGBY_AWARDS = {
    "penalty": "a penalty to",
    "six_again": "six again to",
    "ruck_infringement": "a ruck infringement in favour of",
    "twenty_metre_restart": "a 20-metre restart to",
    "sin_bin": "a sin bin for",
    "send_off": "a send-off for",
    "forty_twenty": "a 40/20 by",
}


def whose(state: AnyState, side: Side) -> str:
    team = team_name(state, side)
    return f"{team}'" if team.endswith("s") else f"{team}'s"


def plain(padded: str) -> str:
    return " ".join(padded.split())


def clock(at: Reading, at_snap: bool) -> str:
    """A play can end a college overtime, so the round `at_snap` may not be the one after it."""
    state = at.state
    if state.period is None:
        return "Clock unknown"
    if isinstance(state, RugbyState):
        # A rugby league clock often counts up.
        return plain(rugby_clock(state.period, state.clock_s)) + " left" * at.has_clock
    overtime = state.overtime or 1
    if at_snap and not at.has_clock:
        overtime = min(overtime, round_number(max(at.entry.step.before.overtime_possession, 1)))
    if not at.is_estimated:
        return plain(period_clock(state.period, state.clock_s, overtime))
    if state.period > REGULATION_PERIODS:
        return period_clock(state.period, None, overtime)
    # The feed's own clock is stuck, or missing.
    return plain(period_clock(state.period, at.entry.step.after.clock_s)).replace(" ", " about ")


def change(before: float, after: float) -> str:
    return f"{'rose' if after > before else 'fell'} from {percent(before)} to {percent(after)}"


def play(at: Reading) -> str:
    """Such as "a 45-yard pass by KC". It says only what the signals make certain."""
    state = state_of(at.entry)
    return _rugby_play(at, state) if isinstance(state, RugbyState) else _football_play(at, state)


def _football_play(at: Reading, state: State) -> str:
    drive: ExTrySet = at.signal(ExTrySet.signal)
    by, kind = drive.points_added_by, str(state.kind)
    points = at.home_points if by == "home" else -at.home_points
    attackers, defenders = team_name(state, by), team_name(state, opponent(by))
    is_try, kept = kind in ("extra_point", "two_point"), drive.team == by
    if points <= -TOUCHDOWN_POINTS:
        return f"a touchdown by {defenders} from {_GIVEN_AWAY.get(kind, 'a turnover')}"
    if points == -_SAFETY_POINTS and not is_try:
        return f"a safety against {attackers}"
    if (
        kind in _KICKS
        and points < TOUCHDOWN_POINTS
        and (points or is_try or not kept or state.phase != "scrimmage")
    ):
        return f"{_a('failed ' * (points <= 0) + _KICKS[kind])} by {attackers}"
    if kind in ("run", "pass"):
        return _snap(at.entry.step, state, by, points >= TOUCHDOWN_POINTS, kept)
    if points >= TOUCHDOWN_POINTS:
        return f"a {'kickoff return for a ' * (kind == 'kickoff')}touchdown by {attackers}"
    if kind == "kickoff":
        return f"a kickoff to {attackers}" if kept else f"a kickoff recovered by {defenders}"
    if kind == "punt":
        kept = kept and state.phase == "scrimmage"
        return f"a punt on which {attackers} kept the ball" if kept else f"a punt by {attackers}"
    return "a penalty" if kind == "penalty" else f"a play by {attackers}"


def _snap(step: Step, state: State, by: Side, scored: bool, kept: bool) -> str:
    down = step.before.ball.down * step.before.ball.known
    if step.play and step.play.turnover and not scored and (not kept or state.phase != "scrimmage"):
        return f"a turnover by {team_name(state, by)}"
    if not (kept or scored) and state.phase == "scrimmage":
        return f"a {'failed fourth down' if down == 4 else 'turnover'} by {team_name(state, by)}"
    what = f"{'touchdown ' * scored}{state.kind}"
    if state.yards is not None and state.yards > 0:
        what = f"{state.yards}-yard {what}"
    elif state.yards is not None and not scored:
        what = f"{-state.yards}-yard loss" if state.yards else f"{what} for no gain"
    on_down = {3: " on third down", 4: " on fourth down"}.get(down, "")
    return f"{_a(what)} by {team_name(state, by)}{on_down}"


def _rugby_play(at: Reading, state: RugbyState) -> str:
    kind, team = str(state.kind), team_name(state, state.team or "home")
    if kind in _RUGBY_AWARDS:
        return f"{_RUGBY_AWARDS[kind]} {team}"
    what = kind.replace("_", " ")
    if kind in _RUGBY_SHOTS and not at.home_points:
        what = f"missed {what}"
    elif state.metres and state.metres >= 1:
        what = f"{state.metres:.0f}-metre {'try' if kind == 'try' else 'run'}"
    elif kind == "tackle":
        what = "carry"
    return f"{_a(what)} by {team}"


def _a(words: str) -> str:
    sounds_open = words.startswith(("a", "e", "8", "11-", "18-"))
    return f"{'an' if sounds_open else 'a'} {words}"
