"""Turns successive views of one live game into plays, edits and deletions.

Vendors' caches serve short and stale responses, and no stamp in them tells those from a
correction. So whatever goes backwards (a play that is missing, a fact that is as it once was, a
final that is no longer one) is doubted until enough responses in a row agree on it.
"""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from engine.editable_log import slot_of
from engine.events import Deletion, FeedEvent, GameInfo, GameStatus
from streams.documents import AnyDocument, AnyPlay

RESPONSES_TO_DELETE = 3
# For more plays than a correction ever removes at once, and for taking back a final.
RESPONSES_TO_DELETE_MANY = 30
RESPONSES_TO_TRUST_SCOREBOARD = 12
MANY_PLAYS = 5
RESEND_EVERY_S = 60
_REVISION_STEP_S = 0.001


class GameDiffer:
    def __init__(self) -> None:
        # By slot: what was last sent, and the same with revision 0, to compare.
        self._sent: dict[str, FeedEvent] = {}
        self._content: dict[str, FeedEvent] = {}
        self._replaced: set[FeedEvent] = set()
        # By slot: how many responses in a row have gone backwards on it.
        self._doubts: dict[str, int] = {}
        self._revision_s = 0.0
        self._resent_s = 0.0
        self._responses_with_no_play = 0

    @property
    def in_doubt(self) -> bool:
        """The last document went backwards, and more responses must settle whether it is right."""
        return bool(self._doubts)

    @property
    def is_final(self) -> bool:
        return _is_final(self._content.get("status"))

    def from_document(self, document: AnyDocument, now_s: float) -> list[FeedEvent]:
        """What has changed. A catch-up is sent as backfill, so that it raises no alarm."""
        document = self._with_scoreboard_if_plays_lag(document)
        if not self._sent:
            status = document.status or GameStatus(revision=0, status="in_progress")
            self._resent_s = now_s
            return as_backfill(self.from_facts([document.info, *document.plays, status], now_s))
        facts = {slot_of(fact): fact for fact in document.events()}
        facts["game"] = self._keeping_odds(document.info)
        unseen = [
            f for slot, f in facts.items() if isinstance(f, AnyPlay) and slot not in self._sent
        ]
        news = self.from_facts(self._believed(facts, document.plays, unseen), now_s)
        return as_backfill(news) if len(unseen) > MANY_PLAYS else news

    def from_facts(self, facts: Iterable[FeedEvent], now_s: float) -> list[FeedEvent]:
        """Those that are news, stamped with a revision later than any before."""
        news: list[FeedEvent] = []
        for fact in facts:
            slot = slot_of(fact)
            held = self._content.get(slot)
            if held == fact:
                continue
            if held is not None:
                self._replaced.add(held)
            if not news:
                self._advance_revision(now_s)
            self._doubts.pop(slot, None)
            self._content[slot] = fact
            self._sent[slot] = replace(fact, revision=self._revision_s)
            news.append(self._sent[slot])
        return news

    def resend_if_due(self, now_s: float) -> list[FeedEvent]:
        return self.everything(now_s) if now_s - self._resent_s >= RESEND_EVERY_S else []

    def everything(self, now_s: float) -> list[FeedEvent]:
        """The whole game again, which heals any loss. A worker with it all publishes nothing."""
        self._resent_s = now_s
        if not self._sent:
            return []
        *past, last = sorted(self._sent.values(), key=lambda fact: isinstance(fact, GameStatus))
        # Only a later revision ends a backfill.
        self._advance_revision(now_s)
        return as_backfill([*past, replace(last, revision=self._revision_s)])

    def _with_scoreboard_if_plays_lag(self, document: AnyDocument) -> AnyDocument:
        """A scoreboard leads the plays at every score. Only plays that have stalled need it."""
        fresh = any(slot_of(play) not in self._sent for play in document.plays)
        self._responses_with_no_play = 0 if fresh else self._responses_with_no_play + 1
        status = document.status
        if status is None or _is_final(status):
            return document
        played = (document.plays[-1].points if document.plays else 0) or 0
        ahead = (status.home_score or 0) + (status.away_score or 0) > played
        if ahead and self._responses_with_no_play >= RESPONSES_TO_TRUST_SCOREBOARD:
            return document
        return replace(document, status=replace(status, home_score=None, away_score=None))

    def _advance_revision(self, now_s: float) -> None:
        self._revision_s = round(max(now_s, self._revision_s + _REVISION_STEP_S), 3)

    def _keeping_odds(self, info: GameInfo) -> GameInfo:
        """Feeds drop the odds of a game that has begun or ended, which does not make them wrong."""
        held = self._content.get("game")
        if not isinstance(held, GameInfo):
            return info
        spread = held.spread if info.spread is None else info.spread
        return replace(info, spread=spread, total=info.total or held.total)

    def _believed(
        self, facts: dict[str, FeedEvent], plays: Sequence[AnyPlay], unseen: Sequence[AnyPlay]
    ) -> list[FeedEvent]:
        held = {slot: fact for slot, fact in self._content.items() if isinstance(fact, AnyPlay)}
        missing = [slot for slot in held if slot not in facts]
        reverted = [
            slot
            for slot, fact in facts.items()
            if fact != self._content.get(slot)
            and (fact in self._replaced or _loses_points(held.get(slot), fact))
        ]
        status = facts.get("status")
        reopens = self.is_final and status is not None and not _is_final(status)
        doubted = [*missing, *reverted, *(["status"] if reopens else [])]
        self._doubts = {slot: self._doubts.get(slot, 0) + 1 for slot in doubted}

        renamed = min(len(missing), len(unseen)) > MANY_PLAYS
        drastic = reopens or (len(missing) > MANY_PLAYS and not renamed)
        needed = dict.fromkeys(
            doubted, RESPONSES_TO_DELETE_MANY if drastic else RESPONSES_TO_DELETE
        )
        if not (unseen or _is_final(status)):
            # The newest plays are missing from every old copy, so their absence shows little.
            newest = _newest_order(plays)
            needed |= {s: RESPONSES_TO_DELETE_MANY for s in missing if held[s].order > newest}
        confirmed = all(count >= needed[slot] for slot, count in self._doubts.items())
        if held and not plays:
            # No correction empties a game, but a feed that has lost its plays may still end it.
            return [status] if confirmed and status and _is_final(status) else []
        deletions = [
            Deletion(id=held[slot].id, revision=0)
            for slot in missing
            if self._doubts[slot] >= needed[slot]
        ]
        if confirmed:
            return [*deletions, *facts.values()]
        if renamed or (reopens and missing):
            return []
        if len(missing) > MANY_PLAYS:
            # A hole in the past must not hold up the present.
            newest = _newest_order(held.values())
            return [
                play for play in plays if play.order >= newest and slot_of(play) not in reverted
            ]
        if unseen and _newest_order(unseen) >= _newest_order(held.values()):
            # An old copy cannot hold a play that is newer than all others.
            return [*deletions, *facts.values()]
        return [] if reopens else [*unseen]


def _loses_points(held: AnyPlay | None, fact: FeedEvent) -> bool:
    """As a copy from before the try does, though it was never seen. A review says so itself."""
    if not (held and isinstance(fact, AnyPlay)) or held.points is None or fact.points is None:
        return False
    return fact.points < held.points and "reversed" not in (fact.text or "").lower()


def _newest_order(plays: Iterable[AnyPlay]) -> float:
    return max((play.order for play in plays), default=float("-inf"))


def _is_final(fact: FeedEvent | None) -> bool:
    return isinstance(fact, GameStatus) and fact.status == "final"


def as_backfill(events: list[FeedEvent]) -> list[FeedEvent]:
    """The last stays unmarked, and so puts the present on air."""
    return [*(replace(event, backfill=True) for event in events[:-1]), *events[-1:]]
