"""A football game's editable log."""

from collections.abc import Iterable

from engine.editable_log import EditableLog
from engine.events import FeedEvent, GameInfo, GameStatus, Play
from engine.fixed_present import fixed_step
from engine.fixes import Fixes
from engine.standing import standing_step
from engine.state import PREGAME, Setup, Step, setup_for
from engine.transitions import advance


class PlayLog(EditableLog[Play, Step, Setup]):
    def __init__(self, facts: Iterable[FeedEvent] = (), league: str = "nfl") -> None:
        super().__init__(facts, league)

    def _setup_for(self, league: str, info: GameInfo | None) -> Setup:
        return setup_for(league, info)

    def _advance(self, previous: Step | None, play: Play) -> Step:
        return advance(previous.after if previous else PREGAME, play, self.setup.rules)

    def _standing(self, status: GameStatus | None, last: Step | None) -> Step | None:
        return standing_step(status, last, self.setup.rules)

    def _fixed(self, fixes: Fixes, fed: Step, status: GameStatus | None, last: Step | None) -> Step:
        return fixed_step(fixes, fed, status, last, self.setup.rules)
