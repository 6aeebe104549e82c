"""From a cause and its moment to the alert that is published and remembered."""

from typing import Any

from msgspec.structs import replace

from engine.alerts import words
from engine.alerts.causes import Cause
from engine.alerts.memory import Said
from engine.alerts.reading import Reading, state_of
from engine.captions import score_text
from engine.updates import AlertKind

FINAL = "final"


def moment_of(at: Reading) -> dict[str, Any]:
    state = state_of(at.entry)
    return {"play": state.play, "period": state.period, "clock_s": state.clock_s}


def said_of(cause: Cause, at: Reading, kinds: tuple[AlertKind, ...] = ()) -> Said:
    state = at.state
    by_hand = f"hand-{state.period}-{state.clock_s or 0:.0f}-{state.home_score}-{state.away_score}"
    doubt = " (under review)" * ("under_review" in state.flags)
    return Said(
        subject=at.entry.play or by_hand,
        kinds=kinds or (cause.kind,),
        severity=cause.severity,
        team=cause.team,
        clock=words.clock(at, at_snap=cause.kind != "decision"),
        words=f"{score_text(state)}: {cause.words}{doubt}",
        simulated=cause.simulated or at.is_simulated,
        elapsed_s=at.entry.elapsed_s,
        position=at.position,
        fixed=() if at.shown is at.entry else state.fixed,
        **moment_of(at),
    )


def said_of_final(cause: Cause, now: Reading) -> Said:
    state = now.state
    return replace(
        said_of(cause, now),
        subject=FINAL,
        clock="Final",
        play=None,
        period=state.period,
        clock_s=state.clock_s,
    )
