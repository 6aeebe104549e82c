"""Turns successive views of one live game into plays, edits and deletions."""

from collections.abc import Iterable

from msgspec.structs import replace

from engine.events import Deletion, FeedEvent, GameStatus, Play
from engine.play_log import slot_of
from streams.documents import GameDocument

# Vendors' caches serve short and stale responses, so a play must stay away this many in a row.
RESPONSES_TO_DELETE = 3
# For more plays than a correction ever removes at once.
RESPONSES_TO_DELETE_MANY = 30
_MANY_PLAYS = 5
RESEND_EVERY_S = 60
_REVISION_STEP_S = 0.001


class GameDiffer:
    def __init__(self) -> None:
        # By slot: what was last sent, and the same with revision 0, to compare.
        self._sent: dict[str, FeedEvent] = {}
        self._content: dict[str, FeedEvent] = {}
        self._absences: dict[str, int] = {}
        self._revision_s = 0.0
        self._resent_s = 0.0

    def from_document(self, document: GameDocument, now_s: float) -> list[FeedEvent]:
        """What has changed. The first document is sent as backfill, so that it raises no alarm."""
        if not self._sent:
            status = document.status or GameStatus(revision=0, status="in_progress")
            *past, last = self.from_facts([document.info, *document.plays, status], now_s)
            self._resent_s = now_s
            return [*(replace(event, backfill=True) for event in past), last]
        listed = {play.id for play in document.plays}
        known = {fact.id for fact in self._content.values() if isinstance(fact, Play)}
        self._absences = {play: self._absences.get(play, 0) + 1 for play in known - listed}
        many = len(self._absences) > _MANY_PLAYS
        needed = RESPONSES_TO_DELETE_MANY if many else RESPONSES_TO_DELETE
        gone = [play for play, count in self._absences.items() if count >= needed and listed]
        if len(gone) < len(self._absences) and listed <= known:
            # Nothing new, and something missing: an old copy, whose edits and status are old too.
            return []
        deletions = [Deletion(id=play, revision=0) for play in sorted(gone)]
        return self.from_facts([*deletions, *document.events()], now_s)

    def from_facts(self, facts: Iterable[FeedEvent], now_s: float) -> list[FeedEvent]:
        """Those that are news, stamped with a revision later than any before."""
        news = [fact for fact in facts if self._content.get(slot_of(fact)) != fact]
        if news:
            self._revision_s = round(max(now_s, self._revision_s + _REVISION_STEP_S), 3)
        stamped = [replace(fact, revision=self._revision_s) for fact in news]
        self._content.update((slot_of(fact), fact) for fact in news)
        self._sent.update((slot_of(fact), fact) for fact in stamped)
        return stamped

    def resend_if_due(self, now_s: float) -> list[FeedEvent]:
        return self.everything(now_s) if now_s - self._resent_s >= RESEND_EVERY_S else []

    def everything(self, now_s: float) -> list[FeedEvent]:
        """The whole game again, which heals any loss. A worker that has it all publishes nothing."""
        self._resent_s = now_s
        return sorted(self._sent.values(), key=lambda fact: isinstance(fact, GameStatus))
