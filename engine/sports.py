"""What a sport gives the engine. The editing of the log, runs, revisions and `seq` are shared."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from engine.editable_log import EditableLog
from engine.events import FeedEvent
from engine.football import football_entries
from engine.play_log import PlayLog
from engine.rugby.log import MatchLog
from engine.rugby.signals import rugby_entries
from engine.timeline import Entry
from models.bundle import Models


class Sport(NamedTuple):
    # From a game's facts and its league: the log that folds its plays into steps.
    log: Callable[[Iterable[FeedEvent], str], EditableLog[Any, Any, Any]]
    # The signals of each step, given with its game's setup. It runs each model once.
    entries: Callable[[Sequence[tuple[Any, Any]], Models], Iterator[Entry]]


FOOTBALL = Sport(PlayLog, football_entries)
SPORT_OF_LEAGUE = {"nfl": FOOTBALL, "cfb": FOOTBALL, "nrl": Sport(MatchLog, rugby_entries)}
