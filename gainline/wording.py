"""Updates in the words and figures that a caption would use."""

from typing import get_args

from engine.captions import ORDINALS, rugby_clock, score_text
from engine.captions import percent as percent
from engine.captions import period_clock as period_clock
from engine.captions import place as place
from engine.rugby.updates import AnyState, RugbyState
from engine.updates import Alert, Decision, Scoreline, State, Update, WinProbability, YardsForecast
from gainline.console import printable
from gainline.rugby import wording as rugby
from models.lookahead import Choice


def team(state: AnyState, side: str | None) -> str:
    name = state.home_team if side == "home" else state.away_team
    return printable(name or str(side).title())


def score(state: AnyState) -> str:
    return printable(score_text(state))


def clock(update: Update) -> str:
    if update.period is None:
        return ""
    if update.league == "nrl" or isinstance(update, RugbyState):
        return rugby_clock(update.period, update.clock_s)
    overtime = update.overtime if isinstance(update, State) else None
    return period_clock(update.period, update.clock_s, overtime or 1)


def lead(state: AnyState, home_margin: int) -> str:
    leader = team(state, "home" if home_margin > 0 else "away")
    return f"{leader} by {abs(home_margin)}" if home_margin else "a tie"


def scoreline(line: Scoreline) -> str:
    return (
        f"home {line.home_expected:.1f}, away {line.away_expected:.1f}; "
        f"home margin {line.q10:+d} to {line.q90:+d} (80%)"
    )


def situation(state: AnyState) -> str:
    if state.status != "in_progress":
        return state.status
    if isinstance(state, RugbyState):
        return rugby.situation(state, team(state, state.possession))
    if state.phase is None:
        return "plays are missing"
    side = team(state, state.possession)
    if state.phase != "scrimmage":
        return {"kickoff": f"{side} to kick off", "try": f"{side} try"}.get(
            state.phase, "coin toss"
        )
    if not (state.down and state.yards_to_goal):
        return f"{side} ball"
    spot = state.yards_to_goal
    distance = "goal" if state.distance == spot else state.distance
    return f"{side} {ORDINALS[state.down]} & {distance} at {place(spot)}"


def advice(decision: Decision) -> str:
    """With each choice's chance of a win for the side that chooses."""
    options = ((name, getattr(decision, name)) for name in get_args(Choice))
    chances = ", ".join(
        f"{name.replace('_', ' ')} {percent(getattr(option, str(decision.team)))}"
        for name, option in options
        if option
    )
    return f"{decision.text} ({chances})" if chances else decision.text or "-"


def favourite(state: AnyState, chances: WinProbability) -> str:
    best = max(("home", "away", "tie"), key=lambda side: getattr(chances, side))
    return f"{'Tie' if best == 'tie' else team(state, best)} {percent(getattr(chances, best))}"


def yards(forecast: YardsForecast) -> str:
    if forecast.mean is None or forecast.first_down is None:
        return "-"
    spread = f"{forecast.q10} to {forecast.q90}"
    return f"{forecast.mean:.1f} yd ({spread}), first down {percent(forecast.first_down)}"


def play_line(state: AnyState, chances: WinProbability) -> str:
    return (
        f"{clock(state):<9} {score(state):<16} {situation(state):<28} {favourite(state, chances)}"
    )


def alert_line(alert: Alert) -> str:
    kind = "withdrawn" if alert.withdrawn else alert.kind.replace("_", " ")
    return f"{kind:<9} {printable(alert.text)}{' (simulated)' * alert.simulated}"
