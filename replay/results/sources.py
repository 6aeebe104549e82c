"""From the files, folders and archives that a user names to one table of results."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Literal

import polars as pl

from engine.events import FeedEvent
from engine.sports import SPORT_OF_LEAGUE
from engine.wire import GameKey
from replay.files import InputError, Report
from replay.formats import Contents, read_path
from replay.logs import latest_runs, log_of
from replay.results.layout import stacked
from replay.results.merging import merged
from replay.results.nflverse import can_be_replayed, is_nflverse, read_totals
from replay.results.plays import read_games
from replay.results.schedules import is_schedule, read_schedule
from replay.results.skripnikov import is_skripnikov, read_skripnikov
from replay.script import Script
from replay.sources import BUILT_IN
from replay.tables import Table

# How much to count from play-by-play. Each takes longer than the one before, and includes it.
Detail = Literal["scores", "yards", "possessions"]


def read_results(
    paths: Sequence[Path],
    report: Report,
    *,
    league: str | None = None,
    seasons: Collection[int] = (),
    detail: Detail = "possessions",
) -> pl.DataFrame:
    """In the layout of `replay.results.layout`."""
    tables = []
    for path in dict.fromkeys(paths):
        for member, contents in _contents(path, detail, report):
            try:
                tables.append(_table(contents, league, detail, report))
            except InputError as error:
                if member == path:
                    raise
                report(str(error))
    games = stacked(tables)
    if games.is_empty():
        raise InputError("there is no game in the files")
    if league and (games := games.filter(league=league)).is_empty():
        raise InputError(f"the files hold no game of the league {league}")
    if seasons:
        held, games = games["season"], games.filter(pl.col("season").is_in(list(seasons)))
        if games.is_empty():
            span = f"run from {held.min()!s} to {held.max()!s}" if held.count() else "name none"
            raise InputError(f"the files hold no game of that season: they {span}")
    return merged(games, report)


def _contents(path: Path, detail: Detail, report: Report) -> Iterator[tuple[Path, Contents]]:
    if path in BUILT_IN and not path.is_file():
        return ((path, script) for script in BUILT_IN[path]())

    def is_summed(table: Table) -> bool:
        return is_nflverse(table) and not (detail == "possessions" and can_be_replayed(table))

    return read_path(path, (), report, unread=is_summed)


def _table(contents: Contents, league: str | None, detail: Detail, report: Report) -> pl.DataFrame:
    if not isinstance(contents, Table):
        return read_games(_facts(contents), detail != "scores", report)
    if is_nflverse(contents):
        return read_totals(contents, report)
    if is_skripnikov(contents):
        return read_skripnikov(contents, report)
    if is_schedule(contents):
        return read_schedule(contents, league, report)
    raise InputError(
        f"{contents.path} is not play-by-play, nor results with the columns home_team, away_team, "
        f"home_score and away_score. Its columns begin: {', '.join(list(contents.columns)[:6])}"
    )


def _facts(contents: Contents) -> Iterator[tuple[GameKey, Sequence[FeedEvent]]]:
    if isinstance(contents, Script):
        for key, events in latest_runs(contents).items():
            yield key, [*log_of(SPORT_OF_LEAGUE[key.league].log, events, key.league).facts.values()]
    elif isinstance(contents, list):
        yield from ((game.key, game.events()) for each in contents if (game := each.load()))
