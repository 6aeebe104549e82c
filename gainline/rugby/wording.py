"""A rugby league match in the words that a caption would use."""

from engine.rugby.updates import RugbyDecision, RugbyGain, RugbyState
from models.rugby.scenes import FIELD_LENGTH_M, LAST_TACKLE

SIMULATED_NOTE = "the per-tackle figures come from a model trained on simulated sets"
_SHORT_NAMES = {"run": "run", "attacking_kick": "attack", "defensive_kick": "defend"}


def situation(state: RugbyState, side: str) -> str:
    """`side` is the name of the team in possession."""
    if state.phase == "set" and state.x is not None:
        count = "last tackle" if state.tackle == LAST_TACKLE else f"tackle {state.tackle}"
        return f"{side} {count} at {place(state.x)}"
    phases = {"set": f"{side} ball", "kick": f"{side} kick", "conversion": f"{side} to convert"}
    return phases.get(str(state.phase), "golden point" if state.golden_point else "in play")


def place(x: float) -> str:
    to_line = FIELD_LENGTH_M - round(x)
    if to_line == FIELD_LENGTH_M // 2:
        return "halfway"
    return f"own {round(x)}" if to_line > FIELD_LENGTH_M // 2 else f"opp {to_line}"


def metres(gain: RugbyGain) -> str:
    return "-" if gain.mean is None else f"{gain.mean:.1f} m ({gain.q10} to {gain.q90})"


def advice(decision: RugbyDecision) -> str:
    """With what it goes by: each choice's expected points, or its chance of a win."""
    if decision.text and decision.edge_unit is None:
        return decision.text
    by_win = decision.edge_unit == "win_probability"
    values = "to win: " * by_win + ", ".join(
        f"{_SHORT_NAMES[choice]} {getattr(option.result, str(decision.team)):.1%}"
        if by_win
        else f"{_SHORT_NAMES[choice]} {option.expected_points:+.2f}"
        for choice, option in decision.weighed().items()
    )
    return f"{decision.text} ({values})" if values else "-"
