"""One game as its updates describe it: now, as of any earlier time, and since any `seq`."""

import logging
import math
import secrets
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from engine.rugby.updates import AnyState
from engine.updates import WinProbability
from engine.wire import GameKey
from gainline.web import captions
from gainline.web.alert_life import Raised, raised
from gainline.web.kept import Envelope, Kept, read_envelope
from gainline.web.moments import Moments

log = logging.getLogger(__name__)

_FRAMES_KEPT = 1000
# If a punt's frames stop in mid-air, its risk leaves the air this long after the last.
_FRAME_LASTS_S = 1.0
_PRESENT = object()
# The operator's page begins the id of each of its plays with this.
_TAPPED = "tap-"


class Board:
    def __init__(self, key: GameKey) -> None:
        self.key = key
        self.bookmark: bytes | None = None
        self.wanted_s = -math.inf
        self.start_afresh()

    def start_afresh(self, mode: str = "live", run: str = "") -> None:
        # A page whose cursor has another epoch must drop what it has.
        self.epoch = secrets.token_hex(4)
        self.mode, self.run, self.seq, self.updated_s = mode, run, 0, 0.0
        # When the feed last gave a new play or status, and when the operator last tapped a play.
        self.fed_s = self.tapped_s = 0.0
        self.state: AnyState | None = None
        self.alerts: dict[str, Raised] = {}
        # The newest value under each name, oldest first.
        newest = self._newest = dict[tuple[str, Any], Kept]()
        self.moments = Moments(lambda signal, play: newest[signal, play])
        self._frames: deque[tuple[float, Kept | None]] = deque(maxlen=_FRAMES_KEPT)
        self._home_chances: dict[str, float] = {}

    @property
    def present(self) -> dict[str, Kept]:
        return self.moments.present

    @property
    def is_final(self) -> bool:
        return bool(self.state and self.state.status == "final")

    def take(self, updates: Iterable[bytes]) -> None:
        for update in updates:
            try:
                self._take(read_envelope(update), update)
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                log.warning("%s/%s has an update that cannot be read: %s", *self.key, error)

    def since(self, seq: int) -> list[Kept]:
        """Enough to bring a reader from `seq` to now, without what has been replaced since."""
        news: list[Kept] = []
        for kept in reversed(self._newest.values()):
            if kept.seq <= seq:
                break
            if not news or news[-1] is not kept:
                news.append(kept)
        return news[::-1]

    def punt_in_air(self, at_s: float) -> Kept | None:
        for frame_s, kept in reversed(self._frames):
            if frame_s <= at_s:
                return kept if at_s - frame_s < _FRAME_LASTS_S else None
        return None

    def home_chances(self) -> Iterator[float]:
        outcomes = self.moments.outcomes
        plays = sorted(self._home_chances.keys() & outcomes, key=lambda play: outcomes[play].order)
        return (self._home_chances[play] for play in plays)

    def _take(self, head: Envelope, json: bytes) -> None:
        if (head.mode, head.run) != (self.mode, self.run):
            self.start_afresh(head.mode, head.run)
        at_s = head.times.published_s
        kept = Kept(head.seq, head.signal, head.current, head.deleted, json)
        if head.signal == "alert":
            name = str(head.id)
            alert = raised(head, kept, self.alerts.get(name), self.present.get("decision"))
            self.alerts[name] = alert
            self._keep((head.signal, name), alert.kept)
        elif head.frame is not None:
            self._keep(("flight", head.play), kept)
            if head.current:
                self._frames.append((at_s, None if head.flight == "over" else kept))
                self.present.pop(head.signal, None)
        else:
            kept = self._captioned(head, kept)
            self._keep((head.signal, head.play), kept)
            if head.current:
                self._keep((head.signal, _PRESENT), kept)
                self.present[head.signal] = kept
        self.seq, self.updated_s, self.fed_s = head.seq, at_s, self.fed_s or at_s

    def _captioned(self, head: Envelope, kept: Kept) -> Kept:
        if head.signal == "state":
            state = captions.read_state(self.key.league, kept.json)
            self.moments.take(state, head.times.published_s)
            self._note_source(state, head.times.published_s)
            if head.current:
                self.state = state
            return kept.showing(captions.of_state(state))
        if head.signal == "win_probability":
            chances = msgspec.json.decode(kept.json, type=WinProbability)
            if head.play is not None:
                self._home_chances[head.play] = chances.home + chances.tie / 2
                if head.deleted:
                    del self._home_chances[head.play]
            return kept.showing(captions.percents(chances))
        return kept

    def _note_source(self, state: AnyState, at_s: float) -> None:
        """A fix or its release republishes much, none of which shows that the feed is alive."""
        if state.play is None:
            is_news = not (state.fixed or (self.state and self.state.fixed))
        else:
            is_news = not state.revised
        if (state.play or "").startswith(_TAPPED):
            self.tapped_s = at_s
        elif is_news:
            self.fed_s = at_s

    def _keep(self, name: tuple[str, Any], kept: Kept) -> None:
        self._newest.pop(name, None)
        self._newest[name] = kept
