"""What a replay's summary and the live view say about a match's tackles."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from engine.rugby.updates import RugbyGain, RugbyState
from gainline import wording
from gainline.rugby.wording import SIMULATED_NOTE, advice, metres

_BIG_PLAYS_SHOWN = 3


def tackle_lines(plays: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """Ends with an empty line. There is no other for a game without tackles."""
    tackled = [signals for signals in plays if isinstance(signals.get("gain"), RugbyGain)]
    if tackled:
        big = [signals for signals in tackled if signals["gain"].big_play]
        longest = sorted(big, key=lambda signals: -signals["gain"].last_metres)[:_BIG_PLAYS_SHOWN]
        yield from ["  Longest big plays:"] * bool(longest)
        for signals in sorted(longest, key=lambda signals: signals["state"].order):
            state, gain = signals["state"], signals["gain"]
            carry = f"{wording.team(state, state.team)} {gain.last_metres:.0f} m"
            yield f"    {wording.clock(state):<9} {carry}, percentile {gain.last_percentile}"
        state, form = tackled[-1]["state"], tackled[-1]["form"]
        attacks = (
            f"{wording.team(state, side)} {value:+.1f}"
            for side in ("home", "away")
            if (value := getattr(form, side).value_over_average) is not None
        )
        yield f"  Attacking DVOA: {', '.join(attacks) or 'no set has ended'}."
        if tackled[-1]["gain"].trained_on == "simulated":
            yield f"  Note: {SIMULATED_NOTE}."
        if state.simulated:
            yield "  The match itself is simulated."
    yield ""


def tackle_rows(state: RugbyState, latest: Mapping[str, Any]) -> dict[str, str]:
    """By label. An older play's signals stay in `latest` after the tackles stop."""
    names = ("ex_try_set", "momentum", "gain", "decision")
    if any(name not in latest or latest[name].seq < state.seq for name in names):
        return {"exTrySet": "- (needs tackles)" if "no_tackles" in state.flags else "-"}
    chance, momentum, gain, decision = (latest[name] for name in names)
    shown = f"{wording.team(state, chance.team)} {wording.percent(chance.value)}"
    in_set = "" if momentum.set is None else f"set {momentum.set:+.0%}, "
    leader = wording.team(state, "home" if momentum.match >= 0 else "away")
    rows = {
        "exTrySet": f"{shown:<18}  momentum: {in_set}{leader} +{abs(momentum.match):.1f}"
        if state.phase != "over"
        else "-",
        "Next play": advice(decision) if decision.text else metres(gain),
    }
    simulated = ["this match"] * state.simulated
    if chance.trained_on == "simulated":
        simulated.append("the sets behind these two rows")
    elif decision.text and decision.trained_on == "simulated":
        simulated.append("the choices behind the advice")
    return rows | ({"Simulated": ", and ".join(simulated)} if simulated else {})
