"""Games with a final score, as the steps that the engine makes of their plays."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.play_log import PlayLog
from engine.state import Setup, Step
from replay.files import Report
from replay.sources import read_documents


class FinishedGame(NamedTuple):
    id: str
    season: int
    setup: Setup
    steps: list[Step]
    home_score: int
    away_score: int

    @property
    def score_falls(self) -> bool:
        return any("score_fell" in step.flags for step in self.steps)


def as_finished(game_id: str, log: PlayLog) -> FinishedGame | None:
    """None for a game that lacks plays, a season or a final score."""
    final, season = log.whole().standing, log.setup.season
    if final is None or final.standing != "final" or season is None or not log.steps:
        return None
    scores = final.after.home_score, final.after.away_score
    return FinishedGame(game_id, season, log.setup, log.steps, *scores)


def finished_games(
    paths: Sequence[Path], report: Report, league: str = "nfl"
) -> Iterator[FinishedGame]:
    """The games that are fit to learn from."""
    for document in read_documents(paths, report):
        if document.key.league != league:
            report(f"{document.key.game} is left out: it is not of the league {league}")
        elif (game := as_finished(document.key.game, PlayLog(document.events(), league))) is None:
            report(f"{document.key.game} is left out: it has no final score")
        elif game.score_falls:
            report(f"{game.id} is left out: its score falls")
        else:
            yield game
