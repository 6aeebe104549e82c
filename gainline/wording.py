"""Updates in the words and figures that a caption would use."""

from engine.updates import State, Update, WinProbability, YardsForecast
from gainline.console import printable

_ORDINALS = {1: "1st", 2: "2nd", 3: "3rd", 4: "4th"}


def team(state: State, side: str | None) -> str:
    name = state.home_team if side == "home" else state.away_team
    return printable(name or str(side).title())


def clock(update: Update) -> str:
    if update.period is None:
        return ""
    period = f"Q{update.period}" if update.period <= 4 else "OT"
    if isinstance(update, State) and (update.overtime or 1) > 1:
        period = f"{update.overtime}OT"
    if update.clock_s is None:
        return period
    minutes, seconds = divmod(int(update.clock_s), 60)
    return f"{period} {minutes:2d}:{seconds:02d}"


def score(state: State) -> str:
    return f"{team(state, 'away')} {state.away_score}, {team(state, 'home')} {state.home_score}"


def lead(state: State, home_margin: int) -> str:
    leader = team(state, "home" if home_margin > 0 else "away")
    return f"{leader} by {abs(home_margin)}" if home_margin else "a tie"


def situation(state: State) -> str:
    if state.status != "in_progress":
        return state.status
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
    place = "midfield" if spot == 50 else f"own {100 - spot}" if spot > 50 else f"opp {spot}"
    return f"{side} {_ORDINALS[state.down]} & {distance} at {place}"


def percent(chance: float) -> str:
    """Never 0% or 100% for what is not certain."""
    if 0 < chance < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= chance < 1 else f"{chance:.0%}"


def favourite(state: State, chances: WinProbability) -> str:
    best = max(("home", "away", "tie"), key=lambda side: getattr(chances, side))
    return f"{'Tie' if best == 'tie' else team(state, best)} {percent(getattr(chances, best))}"


def yards(forecast: YardsForecast) -> str:
    if forecast.mean is None or forecast.first_down is None:
        return "-"
    spread = f"{forecast.q10} to {forecast.q90}"
    return f"{forecast.mean:.1f} yd ({spread}), first down {percent(forecast.first_down)}"


def play_line(state: State, chances: WinProbability) -> str:
    return (
        f"{clock(state):<9} {score(state):<16} {situation(state):<28} {favourite(state, chances)}"
    )
