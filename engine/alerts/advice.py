"""The `decision` signal as an alert: its words, and whether a person would be surprised by it."""

from typing import NamedTuple

from engine.alerts import words
from engine.alerts.causes import Cause, is_quiet, rests_on_simulation
from engine.alerts.reading import Reading
from engine.alerts.rules import LeagueRules
from engine.captions import ORDINALS, percent, place, team_name
from engine.events import Side
from engine.rugby.updates import RugbyDecision
from engine.updates import Decision, State
from models.position import FIELD_GOAL_POINTS
from models.rugby.scenes import Choice

# Behind by more than a field goal with this long left, every side goes for it.
_DESPERATE_WITHIN_S = 300
_KICKS = {"punt": "a punt", "field_goal": "a field goal", "extra_point": "the kick"}
_RUGBY_CHOICES = {
    "run": "running it",
    "attacking_kick": "an attacking kick",
    "defensive_kick": "a long kick",
    "field_goal": "a field goal",
}


class Advice(NamedTuple):
    situation: str
    team: Side
    # What the bold or unusual choice gains, as a share of what an alert needs.
    share: float


def advice_at(at: Reading, rules: LeagueRules) -> Advice | None:
    call, state = at.shown.signals.get(Decision.signal), at.state
    if not (isinstance(call, (Decision, RugbyDecision)) and call.team and call.situation):
        return None
    if is_quiet(at, rules.decision.quiet_from_chance):
        share = 0.0
    elif isinstance(call, RugbyDecision):
        share = _points_over_usual(call) / rules.decision.last_tackle_points
    else:
        assert isinstance(state, State)
        edge = 0.0 if _is_desperate(at, state, call.team) else _go_edge(call, state)
        share = edge / rules.decision.edge
    return Advice(call.situation, call.team, share)


def cause_of(at: Reading, advice: Advice, rules: LeagueRules) -> Cause:
    call, state, team = at.shown.signals[Decision.signal], at.state, advice.team
    if isinstance(call, RugbyDecision):
        said = _last_tackle(call, words.whose(state, team))
    else:
        assert isinstance(call, Decision)
        assert isinstance(state, State)
        said = _down_or_try(call, state, team)
    return Cause("decision", rules.decision.severity, team, said, rests_on_simulation(call))


def _go_edge(call: Decision, state: State) -> float:
    """On third down, of the fourth down that an incomplete pass would bring."""
    if call.situation != "third_down":
        return call.go_edge or 0.0
    goes = (call.go_within or 0) >= (state.distance or 0)
    return (
        sum(each.go_edge or 0 for each in call.previews if each.distance == state.distance) * goes
    )


def _is_desperate(at: Reading, state: State, team: Side) -> bool:
    behind = (state.away_score - state.home_score) * (1 if team == "home" else -1)
    is_late = state.overtime or (state.period == 4 and (state.clock_s or 0) <= _DESPERATE_WITHIN_S)
    if state.phase == "try":
        # Two behind, the try is to draw level.
        return behind == 2
    out_of_range = behind > 0 and (state.yards_to_goal or 0) > 45
    return bool(is_late) and (behind > FIELD_GOAL_POINTS or out_of_range)


def _down_or_try(call: Decision, state: State, team: Side) -> str:
    side = team_name(state, team)
    if state.down and state.yards_to_goal:
        distance = "goal" if state.distance == state.yards_to_goal else state.distance
        down = f"{ORDINALS[state.down]} and {distance} at {place(state.yards_to_goal)}"
    if call.situation == "third_down":
        assert call.text is not None
        plan = call.text[0].lower() + call.text[1:]
        return f"if {side} are stopped on {down}, the numbers say {plan}"
    bold, kicks = call.go or call.two_point, {name: getattr(call, name) for name in _KICKS}
    open_kicks = [(getattr(kick, team), _KICKS[name]) for name, kick in kicks.items() if kick]
    assert bold is not None
    assert call.text is not None
    choice = call.text.rpartition(": ")[2].lower()
    when = f" on {down}" if call.situation == "fourth_down" else ""
    if not open_kicks:
        return f"{side} should {choice}{when}"
    kick_chance, kick = max(open_kicks)
    going, kicking = percent(getattr(bold, team)), percent(kick_chance)
    if call.advice in _KICKS:
        return f"{side} should {choice}{when}, {kicking} to win against {going} by going for it"
    return f"{side} should {choice}{when}, {going} to win against {kicking} with {kick}"


def _usual(call: RugbyDecision) -> Choice:
    return max(call.options, key=lambda choice: call.options[choice].chance)


def _points_over_usual(call: RugbyDecision) -> float:
    """Nothing at the finish, when no side needs telling to chase the score."""
    if call.edge_unit != "points" or call.advice is None or call.advice == "field_goal":
        return 0.0
    return call.options[call.advice].expected_points - call.options[_usual(call)].expected_points


def _last_tackle(call: RugbyDecision, whose: str) -> str:
    said = f"on {whose} last tackle the best choice is {_RUGBY_CHOICES[str(call.advice)]}"
    if not (edge := _points_over_usual(call)):
        return said
    return f"{said}, by {edge:.1f} expected points over {_RUGBY_CHOICES[_usual(call)]}"
