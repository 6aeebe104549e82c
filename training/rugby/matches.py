"""Finished rugby league matches, as the steps that the engine makes of their plays."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from engine.events import FeedEvent
from engine.rugby.log import MatchLog
from engine.rugby.state import MatchSetup, MatchStep
from engine.wire import RefusedError
from replay.files import Report
from replay.logs import latest_runs
from replay.script import Script
from replay.sources import read_scripts


class Match(NamedTuple):
    id: str
    season: int
    setup: MatchSetup
    steps: list[MatchStep]
    home_score: int
    away_score: int

    @property
    def has_tackles(self) -> bool:
        return any(step.after.tracked for step in self.steps)

    @property
    def simulated(self) -> bool:
        return any(step.after.simulated for step in self.steps)


def as_match(game: str, events: Iterable[FeedEvent]) -> Match | None:
    """None for a match that lacks plays, a season or a final score."""
    log = MatchLog()
    for event in events:
        with suppress(RefusedError):
            log.accept(event)
    end = log.whole().standing or (log.steps[-1] if log.steps else None)
    if end is None or end.standing != "final" or log.setup.season is None or not log.steps:
        return None
    return Match(
        game, log.setup.season, log.setup, log.steps, end.after.home_score, end.after.away_score
    )


def read_matches(
    paths: Sequence[Path], report: Report, seasons: Collection[int] = ()
) -> list[Match]:
    return list(matches_in(read_scripts(paths, [], [], report), report, seasons))


def matches_in(
    scripts: Iterable[Script], report: Report, seasons: Collection[int] = ()
) -> Iterator[Match]:
    seen: set[str] = set()
    for script in scripts:
        for key, events in latest_runs(script).items():
            if key.league != "nrl":
                report(f"{key.game} is left out: it is not rugby league")
            elif key.game in seen:
                report(f"{key.game} is in two files, and is used once")
            elif (match := as_match(key.game, events)) is None:
                report(f"{key.game} is left out: it has no final score")
            elif not seasons or match.season in seasons:
                seen.add(key.game)
                yield match
