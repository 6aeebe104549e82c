"""What a replay's summary says about a match's tackles."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from engine.rugby.updates import RugbyGain
from gainline import wording
from gainline.rugby.wording import SIMULATED_NOTE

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
