"""What a replay in process keeps of its updates, from this process or from several."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import polars as pl

from engine.alerts.rules import AlertRules
from engine.rugby.updates import AnyState
from engine.updates import Alert, ReturnRisk, Update, WinProbability
from engine.wire import encode
from gainline.cores import ModelSource, in_order, models_from, processes_for
from gainline.play_table import Plays, play_frame
from replay.player import run_scripts
from replay.script import Cue, Script


class Replaying(NamedTuple):
    models: ModelSource
    alert_rules: AlertRules
    run: str
    speed: float | None
    as_json: bool
    as_table: bool
    # Picks the updates to pass on whole.
    keep: Callable[[list[Update]], list[Update]]


class Output(NamedTuple):
    events: int
    problems: list[str]
    in_sample: bool
    json: bytes
    updates: list[Update]
    # Only once its games have ended, since a correction may change any row.
    table: pl.DataFrame | None = None


def outputs(scripts: Sequence[Script], replaying: Replaying) -> Iterator[Output]:
    """Unpaced games that do not depend on one another share the cores."""
    games = {script.games[0] for script in scripts if len(script.games) == 1}
    processes = processes_for(sum(script.length for script in scripts))
    if replaying.speed or len(games) < len(scripts) or min(processes, len(games)) < 2:
        return _played(scripts, replaying)
    parts = (list(script.cues()) for script in scripts)
    played = in_order(partial(_play_game, replaying), parts, min(processes, len(games)))
    return (output for game in played for output in game)


def everything(updates: list[Update]) -> list[Update]:
    return updates


def nothing(updates: list[Update]) -> list[Update]:
    return []


def headlines(updates: list[Update]) -> list[Update]:
    """All that a summary of many paced games needs."""
    return [u for u in updates if isinstance(u, AnyState | WinProbability | ReturnRisk | Alert)]


def results(updates: list[Update]) -> list[Update]:
    """All that a summary of many games needs, so that it does not hold a season's updates."""
    present = {(u.league, u.game): u for u in updates if isinstance(u, AnyState) and u.current}
    return [*(u for u in updates if isinstance(u, ReturnRisk | Alert)), *present.values()]


def _play_game(replaying: Replaying, cues: list[Cue]) -> list[Output]:
    return list(_played([Script([cue.key for cue in cues[:1]], len(cues), cues.copy)], replaying))


def _played(scripts: Sequence[Script], replaying: Replaying) -> Iterator[Output]:
    source, rules, run, speed, as_json, as_table, keep = replaying
    problems, counts, plays = list[str](), list[int](), Plays()
    models = models_from(source)
    for updates in run_scripts(scripts, models, run, speed, problems.append, counts.append, rules):
        if as_table:
            plays.add(updates)
        in_sample = any(isinstance(each, AnyState) and each.in_sample for each in updates)
        json = b"".join([encode(update) + b"\n" for update in updates]) if as_json else b""
        yield Output(counts.pop(), problems.copy(), in_sample, json, keep(updates))
        problems.clear()
    if as_table:
        yield Output(0, [], False, b"", [], play_frame(plays))
