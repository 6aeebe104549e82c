"""One live game, merged from push messages and REST documents. It owns no socket or clock.

Push is first with the news but has gaps. REST has no gaps, but may be a cached copy. So a version
of an entry wins at once if its `updated_at` is later, and never if it is earlier. Otherwise push
wins at once, and REST only by saying the same thing several times in a row.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from engine.editable_log import MAX_PLAYS
from engine.events import Deletion, FeedEvent, Play
from streams.differ import (
    MANY_PLAYS,
    RESPONSES_TO_DELETE,
    RESPONSES_TO_DELETE_MANY,
    GameDiffer,
    as_backfill,
)
from streams.documents import DocumentError, Report
from streams.sportradar.play_by_play import STATUS_OF, document_of, parse
from streams.sportradar.shapes import Entry, Header, Message, Period
from streams.timestamps import unix_time_s


class LiveGame:
    def __init__(self, league: str, game_id: str, report: Report) -> None:
        self._league, self._game_id, self._report = league, game_id, report
        self._differ = GameDiffer()
        self._header: Header | None = None
        # A deleted entry stays, marked so, or a repeat or an old copy would bring it back.
        self._entries: dict[str, Entry] = {}
        # By id: REST's own version, None if it has none, and how often in a row it has given it.
        self._disputes: dict[str, tuple[Entry | None, int]] = {}
        self._finals_denied = 0
        self._finals_replaced: set[tuple[int | None, int | None]] = set()
        self._on_air: set[str] | None = None

    @property
    def known(self) -> bool:
        """Push alone does not tell the season, so nothing is sent before the first document."""
        return self._header is not None

    @property
    def ended(self) -> bool:
        status = self._header.status if self._header else None
        return STATUS_OF.get(status) == "final" or status in ("cancelled", "postponed")

    @property
    def in_doubt(self) -> bool:
        """REST has disagreed, and a few more responses would settle it."""
        counts = [self._finals_denied, *(count for _, count in self._disputes.values())]
        return any(0 < count < RESPONSES_TO_DELETE for count in counts)

    def from_push(self, message: Message, now_s: float) -> list[FeedEvent]:
        if message.payload is None or (entry := message.payload.event) is None:
            return []
        held, game = self._entries.get(entry.id), message.payload.game
        if held is None and len(self._entries) >= MAX_PLAYS:
            self._report(f"the game has reached the limit of {MAX_PLAYS} plays")
            return []
        if message.metadata.operation == "delete" or entry.deleted:
            stamp = entry.deleted if isinstance(entry.deleted, str) else entry.updated_at
            entry = Entry(entry.id, deleted=True, updated_at=stamp or (held or entry).updated_at)
        else:
            if held and held.deleted and _recency(entry, held) <= 0:
                return []
            period = entry.period or (held and held.period) or Period(sequence=game.quarter)
            entry = replace(entry, period=Period(sequence=period.ordinal))
        if held and (entry == held or _recency(entry, held) < 0):
            return []
        self._entries[entry.id] = entry
        self._disputes.pop(entry.id, None)
        resumed = held is None and entry.type == "play" and game.status == "inprogress"
        if resumed and self._header and not self.ended:
            self._header = replace(self._header, status=game.status)
        return self._news(now_s)

    def from_rest(self, content: bytes, now_s: float) -> list[FeedEvent]:
        """A DocumentError leaves the game as it was."""
        header, listed = parse(content, self._report)
        if header.id != self._game_id:
            raise DocumentError("the response is for another game")
        document_of(header, (), self._report, self._league)
        behind = self._merge(listed, STATUS_OF.get(header.status) == "final")
        self._take_header(header, behind)
        return self._news(now_s)

    def resend_if_due(self, now_s: float) -> list[FeedEvent]:
        return self._differ.resend_if_due(now_s)

    def _merge(self, listed: Mapping[str, Entry], final: bool) -> bool:
        """Says whether the response lacks anything that is known."""
        missing = [e for e in self._entries.values() if not e.deleted and e.id not in listed]
        earlier, self._disputes = self._disputes, {}

        def insists(entry_id: str, version: Entry | None, needed: int) -> bool:
            last, count = earlier.get(entry_id, (version, 0))
            count = count + 1 if last == version else 1
            if count < needed:
                self._disputes[entry_id] = version, count
            return count >= needed

        behind = bool(missing)
        for entry in listed.values():
            held = self._entries.get(entry.id)
            if held == entry:
                continue
            recency = _recency(entry, held) if held else 1
            if recency > 0 or (recency == 0 and insists(entry.id, entry, RESPONSES_TO_DELETE)):
                self._entries[entry.id] = entry
            behind = behind or recency < 0
        latest = max((entry.sequence or 0 for entry in listed.values()), default=0)
        for held in missing if listed else ():
            # The newest plays are missing from every old copy, so their absence shows little.
            passed = final or (held.sequence or 0) < latest
            likely = passed and len(missing) <= MANY_PLAYS
            if insists(held.id, None, RESPONSES_TO_DELETE if likely else RESPONSES_TO_DELETE_MANY):
                self._entries[held.id] = Entry(held.id, deleted=True, updated_at=held.updated_at)
        return behind

    def _take_header(self, header: Header, behind: bool) -> None:
        status = STATUS_OF.get(header.status)
        if self._header and STATUS_OF.get(self._header.status) == "final":
            if behind:
                return
            # A cached copy can also hold a final score that has since been corrected.
            denies = status != "final" or _points(header) in self._finals_replaced
            self._finals_denied = self._finals_denied + 1 if denies else 0
            if 0 < self._finals_denied < RESPONSES_TO_DELETE:
                return
            self._finals_replaced = (self._finals_replaced | {_points(self._header)}) - {
                _points(header)
            }
        elif self._header and behind and status not in ("in_progress", "final"):
            return
        self._header, self._finals_denied = header, 0

    def _news(self, now_s: float) -> list[FeedEvent]:
        if self._header is None:
            return []
        standing = (entry for entry in self._entries.values() if not entry.deleted)
        document = document_of(self._header, standing, self._report, self._league)
        was_on_air, self._on_air = self._on_air, {play.id for play in document.plays}
        if was_on_air is None:
            return self._differ.from_document(document, now_s)
        gone = [Deletion(id=play, revision=0) for play in sorted(was_on_air - self._on_air)]
        news = self._differ.from_facts([*gone, *document.events()], now_s)
        if sum(isinstance(fact, Play) and fact.id not in was_on_air for fact in news) > 1:
            # Plays from a gap in the stream are old news, and must raise no alert.
            return as_backfill(news)
        return news


def _points(header: Header) -> tuple[int | None, int | None]:
    return header.summary.home.points, header.summary.away.points


def _recency(entry: Entry, other: Entry) -> float:
    """Above 0 if `entry` is the later version, below 0 if `other` is, and 0 if nothing tells."""
    ours, theirs = unix_time_s(entry.updated_at), unix_time_s(other.updated_at)
    return 0 if ours is None or theirs is None else ours - theirs
