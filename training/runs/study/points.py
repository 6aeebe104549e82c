"""Expected points added on each run, by the engine, for files that have no `epa` column."""

from pathlib import Path

import polars as pl

from engine.play_log import PlayLog
from engine.scoring import score_steps
from engine.signals import value_over_average
from models.bundle import Models
from replay.files import InputError, Report
from replay.sources import read_documents


def with_own_epa(runs: pl.DataFrame, models: Models, report: Report) -> pl.DataFrame:
    """Between average teams, or a good side's runs would be measured against its own standard."""
    plays_of = {game: set(plays) for game, plays in runs.group_by("game").agg("play").rows()}
    added = {}
    try:
        for document in read_documents(
            [*map(Path, runs["file"].unique(maintain_order=True))], report
        ):
            if wanted := plays_of.get(game := document.key.game):
                log = PlayLog(document.events(), "nfl")
                steps = [(s, log.setup) for s in log.steps if s.play and s.play.id in wanted]
                for scored in score_steps(steps, models):
                    assert scored.step.play
                    added[game, scored.step.play.id] = value_over_average(scored, models)
    except InputError as error:
        report(f"EPA is left out, since there is no epa column to take it from, and {error}")
        added.clear()
    values = [added.get(key) for key in runs.select("game", "play").rows()]
    return runs.with_columns(epa=pl.Series(values, dtype=pl.Float64))
