"""Chooses the games to score, and counts the others by reason.

Unlike training, it keeps a game whose running score falls: a live feed would put that one on air.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from engine.events import FeedEvent, GameInfo
from engine.play_log import PlayLog
from engine.wire import GameKey
from replay.logs import latest_runs, log_of
from replay.script import Script
from training.evaluation.schedule import Schedule
from training.finished_games import FinishedGame, as_finished
from training.rugby.matches import Match, as_match


def without_lines(game: FinishedGame) -> FinishedGame:
    return game._replace(setup=replace(game.setup, spread=None, total=None))


@dataclass
class Selection:
    seasons: Collection[int] = ()
    schedule: Schedule | None = None
    hides_lines: bool = False
    wants_any_tackles: bool = False
    left_out: Counter[str] = field(default_factory=Counter)
    # Rugby league's, which `games_in` sets aside.
    matches: list[Match] = field(default_factory=list)
    _seen: set[GameKey] = field(default_factory=set)

    def games_in(self, script: Script) -> Iterator[FinishedGame]:
        for key, events in latest_runs(script).items():
            chosen = self._choose(key, events)
            if isinstance(chosen, str):
                self.left_out[chosen] += 1
                continue
            self._seen.add(self._identity(key))
            if isinstance(chosen, Match):
                self.matches.append(chosen)
                continue
            if self.schedule:
                chosen = chosen._replace(setup=self.schedule.with_lines(chosen.id, chosen.setup))
            yield without_lines(chosen) if self.hides_lines else chosen

    def _identity(self, key: GameKey) -> GameKey:
        return GameKey(key.league, self.schedule.nflverse_id(key.game)) if self.schedule else key

    def _choose(self, key: GameKey, events: Sequence[FeedEvent]) -> FinishedGame | Match | str:
        """The game, or why it is left out."""
        seasons = [event.season for event in events if isinstance(event, GameInfo)]
        if not seasons:
            return "no_season" if events else "unreadable"
        if self.seasons and seasons[-1] not in self.seasons:
            return "other_season"
        if self._identity(key) in self._seen:
            return "repeated"
        if key.league == "nrl":
            match = as_match(key.game, events)
            usable = match and (match.finished or (self.wants_any_tackles and match.has_tackles))
            return match if match and usable else "no_final_score"
        log = log_of(PlayLog, events, key.league)
        return as_finished(key.game, log) or ("no_final_score" if log.steps else "no_plays")
