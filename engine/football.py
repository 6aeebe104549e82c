"""Football as a sport of the engine: from its steps to the timeline's entries."""

from collections.abc import Iterator, Sequence
from functools import partial

from engine.form import tally_after
from engine.rules import PERIOD_S, REGULATION_PERIODS
from engine.scoring import ScoredStep, score_steps
from engine.signals import signals_of, value_over_average
from engine.state import Setup, Step
from engine.timeline import Entry
from engine.updates import ExTrySet
from models.bundle import Models


def football_entries(steps: Sequence[tuple[Step, Setup]], models: Models) -> Iterator[Entry]:
    return (_entry(scored, models) for scored in score_steps(steps, models))


def _entry(scored: ScoredStep, models: Models) -> Entry:
    step, signals = scored.step, signals_of(scored, models)
    home_points_added = 0.0
    if isinstance(added := signals.get(ExTrySet.signal), ExTrySet):
        home_points_added = added.points_added * (1 if added.points_added_by == "home" else -1)
    state = step.after
    overtimes = max(state.period - REGULATION_PERIODS, 0)
    period_end_s = (state.period - overtimes) * PERIOD_S + overtimes * scored.setup.rules.overtime_s
    play = step.play.id if step.play else None
    tallied = partial(tally_after, step, value_over_average(scored, models))
    elapsed_s = period_end_s - state.clock_s
    return Entry(
        play, step.standing, signals, elapsed_s, home_points_added, tally_after=tallied, step=step
    )
