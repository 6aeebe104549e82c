"""Rugby-Bot's DVOA within one match: tries in sets, less what exTrySet expected, for each play."""

from typing import NamedTuple

from msgspec.structs import replace

from engine.events import Side
from engine.rugby.state import MatchStep
from engine.rugby.updates import RugbyForm, RugbySideForm
from engine.updates import Form
from models.rounding import rounded
from models.rugby.model import TrainedOn

# Whole numbers, so that a correction which cancels out leaves later tallies as they were.
_UNITS = 10_000


class Attack(NamedTuple):
    """One side's plays, and its tries less those expected of an average attack or defence."""

    plays: int = 0
    over_average_attack: int = 0
    over_average_defence: int = 0

    def plus(self, plays: int, attack: int, defence: int) -> "Attack":
        return Attack(self.plays + plays, self[1] + attack, self[2] + defence)


class RugbyTally(NamedTuple):
    trained_on: TrainedOn
    home: Attack = Attack()
    away: Attack = Attack()
    # The set under way counts once its end is known.
    pending: Attack = Attack()

    def shown_in(self, form: Form) -> Form:
        assert isinstance(form, RugbyForm)
        return replace(
            form,
            home=_showing(form.home, self.home, self.away),
            away=_showing(form.away, self.away, self.home),
            trained_on=self.trained_on if self.home.plays or self.away.plays else None,
        )


def tally_after(
    step: MatchStep,
    averages: tuple[float, float] | None,
    trained_on: TrainedOn,
    tally: RugbyTally | None,
) -> RugbyTally:
    tally = tally or RugbyTally(trained_on)
    was, now = step.before.set, step.after.set
    sides: dict[Side, Attack] = {"home": tally.home, "away": tally.away}
    pending = tally.pending
    same = was and now and (was.number, was.team) == (now.number, now.team)
    if was and not (same and step.after.ball):
        # After a gap in the feed, how the set ended is unknown.
        if step.after.tracked and "score_jumped" not in step.flags:
            tries = _UNITS * pending.plays * bool(same and now and now.scored)
            sides[was.team] = sides[was.team].plus(*pending.plus(0, tries, tries))
        pending = Attack()
    if averages:
        pending = pending.plus(1, *(-round(_UNITS * chance) for chance in averages))
    return RugbyTally(trained_on, sides["home"], sides["away"], pending)


def _showing(form: RugbySideForm, own: Attack, other: Attack) -> RugbySideForm:
    return replace(
        form,
        value_over_average=_percent(own.over_average_attack, own.plays),
        defence_over_average=_percent(other.over_average_defence, other.plays),
        plays=own.plays,
    )


def _percent(units: int, plays: int) -> float | None:
    return rounded(100 * units / _UNITS / plays, 2) if plays else None
