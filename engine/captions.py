"""Scores, clocks, places and chances as a caption gives them."""

from engine.events import Side
from engine.rugby.updates import AnyState, RugbyState

ORDINALS = {1: "1st", 2: "2nd", 3: "3rd", 4: "4th"}


def team_name(state: AnyState, side: Side) -> str:
    return (state.home_team if side == "home" else state.away_team) or side.title()


def score_text(state: AnyState) -> str:
    """Football names the visitors first, and rugby league the hosts."""
    away = f"{team_name(state, 'away')} {state.away_score}"
    home = f"{team_name(state, 'home')} {state.home_score}"
    return f"{home}, {away}" if isinstance(state, RugbyState) else f"{away}, {home}"


def period_clock(period: int, clock_s: float | None, overtime: int = 1) -> str:
    name = f"Q{period}" if period <= 4 else f"{overtime}OT" if overtime > 1 else "OT"
    return _with_clock(name, clock_s)


def rugby_clock(period: int, clock_s: float | None) -> str:
    return _with_clock(f"H{period}" if period <= 2 else f"ET{period - 2}", clock_s)


def _with_clock(name: str, clock_s: float | None) -> str:
    if clock_s is None:
        return name
    minutes, seconds = divmod(int(clock_s), 60)
    return f"{name} {minutes:2d}:{seconds:02d}"


def place(yards_to_goal: int) -> str:
    if yards_to_goal == 50:
        return "midfield"
    return f"own {100 - yards_to_goal}" if yards_to_goal > 50 else f"opp {yards_to_goal}"


def percent(chance: float) -> str:
    """Never 0% or 100% for what is not certain."""
    if 0 < chance < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= chance < 1 else f"{chance:.0%}"
