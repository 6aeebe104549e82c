"""One game as its updates describe it: now, as of any earlier time, and since any `seq`."""

import logging
import secrets
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from engine.rugby.updates import AnyState
from engine.updates import Times, WinProbability
from engine.wire import GameKey
from gainline.web import captions

log = logging.getLogger(__name__)

# Far more than a game has within the longest delay.
_MOMENTS_KEPT = 10_000
_FRAMES_KEPT = 1000
# If a punt's frames stop in mid-air, its risk leaves the air this long after the last.
_FRAME_LASTS_S = 1.0
_PRESENT = object()


class _Envelope(msgspec.Struct, gc=False):
    signal: str
    seq: int
    play: str | None
    mode: str
    run: str
    current: bool
    deleted: bool
    times: Times
    id: str | None = None
    frame: int | None = None
    flight: str | None = None
    ttl_s: float = 0
    withdrawn: bool = False
    ended: bool = False


class Kept(NamedTuple):
    seq: int
    signal: str
    current: bool
    deleted: bool
    # As published, and with what the pages need added under `shown`.
    json: bytes
    shown: bytes = b""

    def for_pages(self) -> bytes:
        return b'%b,"shown":%b}' % (self.json[:-1], self.shown) if self.shown else self.json


class Moment(NamedTuple):
    """From `at_s`, the game's present was this."""

    at_s: float
    play: str | None
    final: bool
    values: dict[str, Kept]
    # Under a fix the present has no play of its own, but rests on the last one.
    rests_on: tuple[str, "_Outcome"] | None = None


class _Outcome(NamedTuple):
    order: float
    home_score: int
    away_score: int
    possession: str | None


class Raised(NamedTuple):
    number: int
    expires_s: float
    is_over: bool
    kept: Kept


_decode_envelope = msgspec.json.Decoder(_Envelope).decode


class Board:
    def __init__(self, key: GameKey) -> None:
        self.key = key
        self.bookmark: bytes | None = None
        self.start_afresh()

    def start_afresh(self, mode: str = "live", run: str = "") -> None:
        # A page whose cursor has another epoch must drop what it has.
        self.epoch = secrets.token_hex(4)
        self.mode, self.run, self.seq, self.updated_s = mode, run, 0, 0.0
        self.state: AnyState | None = None
        self.alerts: dict[str, Raised] = {}
        # The newest value under each name, oldest first.
        self._newest: dict[tuple[str, Any], Kept] = {}
        self._moments: deque[Moment] = deque(maxlen=_MOMENTS_KEPT)
        self._frames: deque[tuple[float, Kept | None]] = deque(maxlen=_FRAMES_KEPT)
        self._outcomes: dict[str, _Outcome] = {}
        self._home_chances: dict[str, float] = {}

    @property
    def present(self) -> dict[str, Kept]:
        return self._moments[-1].values if self._moments else {}

    @property
    def is_final(self) -> bool:
        return bool(self.state and self.state.status == "final")

    def take(self, updates: Iterable[bytes]) -> None:
        for update in updates:
            try:
                self._take(_decode_envelope(update), update)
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

    def as_of(self, at_s: float) -> Moment | None:
        """The present at that time, with every correction that has come since."""
        for moment in reversed(self._moments):
            if moment.at_s <= at_s and (corrected := self._corrected(moment)):
                return corrected
        return None

    def punt_in_air(self, at_s: float) -> Kept | None:
        for frame_s, kept in reversed(self._frames):
            if frame_s <= at_s:
                return kept if at_s - frame_s < _FRAME_LASTS_S else None
        return None

    def home_chances(self) -> Iterator[float]:
        plays = sorted(self._home_chances.keys() & self._outcomes, key=self._outcomes.__getitem__)
        return (self._home_chances[play] for play in plays)

    def _corrected(self, moment: Moment) -> Moment | None:
        newest = self._moments[-1]
        if moment is newest:
            return moment
        if moment.play is None:
            if moment.final:
                return newest._replace(at_s=moment.at_s) if newest.final else None
            if moment.rests_on and self._outcomes.get(moment.rests_on[0]) != moment.rests_on[1]:
                return None
            return moment
        values = {signal: self._newest[signal, moment.play] for signal in moment.values}
        standing = {signal: kept for signal, kept in values.items() if not kept.deleted}
        return moment._replace(values=standing) if "state" in standing else None

    def _take(self, head: _Envelope, json: bytes) -> None:
        if (head.mode, head.run) != (self.mode, self.run):
            self.start_afresh(head.mode, head.run)
        at_s = head.times.published_s
        kept = Kept(head.seq, head.signal, head.current, head.deleted, json)
        if head.signal == "alert":
            self._take_alert(head, kept)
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
        self.seq, self.updated_s = head.seq, at_s

    def _captioned(self, head: _Envelope, kept: Kept) -> Kept:
        if head.signal == "state":
            state = captions.read_state(self.key.league, kept.json)
            if head.play is not None and state.order is not None:
                scores = state.home_score, state.away_score
                self._outcomes[head.play] = _Outcome(state.order, *scores, state.possession)
                if head.deleted:
                    del self._outcomes[head.play]
            if head.current:
                self._begin_moment(state, head.times.published_s)
            return kept._replace(shown=msgspec.json.encode(captions.of_state(state)))
        if head.signal == "win_probability":
            chances = msgspec.json.decode(kept.json, type=WinProbability)
            if head.play is not None:
                self._home_chances[head.play] = chances.home + chances.tie / 2
                if head.deleted:
                    del self._home_chances[head.play]
            return kept._replace(shown=msgspec.json.encode(captions.percents(chances)))
        return kept

    def _begin_moment(self, state: AnyState, at_s: float) -> None:
        self.state = state
        if self._moments and state.play is not None and self._moments[-1].play == state.play:
            at_s = self._moments.pop().at_s
        rests_on = None
        if state.play is None and state.fixed and "situation" not in state.fixed:
            rests_on = max(self._outcomes.items(), key=lambda item: item[1].order, default=None)
        self._moments.append(Moment(at_s, state.play, self.is_final, {}, rests_on))

    def _take_alert(self, head: _Envelope, kept: Kept) -> None:
        before = self.alerts.get(str(head.id))
        # A correction does not make an alert last longer.
        expires_s = head.times.published_s + head.ttl_s
        if not head.current:
            expires_s = before.expires_s if before else 0
        number = before.number if before else len(self.alerts) + 1
        shown = {"number": number, "expires_s": expires_s}
        kept = kept._replace(shown=msgspec.json.encode(shown))
        self.alerts[str(head.id)] = Raised(number, expires_s, head.withdrawn or head.ended, kept)
        self._keep((head.signal, head.id), kept)

    def _keep(self, name: tuple[str, Any], kept: Kept) -> None:
        self._newest.pop(name, None)
        self._newest[name] = kept
