"""Deletes the plays that a vendor removed while its bridge was down.

After a restart, those of its own plays that the vendor no longer shows are orphans. Other
publishers' plays are never touched.
"""

import time
from collections.abc import Sequence

from msgspec import Struct

from engine.events import Deletion, FeedEvent, GameInfo, GameStatus, LogRow
from engine.wire import GameKey
from streams.differ import MANY_PLAYS
from streams.documents import Send
from streams.own_plays import OwnPlays

# A bridge sends its whole game again about once a minute. The first response after a restart may
# be a short one, so orphans wait for that; many of them, for longer.
_RESENDS_TO_DELETE_MANY = 3
_FORGOTTEN_AFTER_S = 24 * 3600


class _Game(Struct):
    inherited: frozenset[str] = frozenset()
    sent: set[str] = set()
    resends: int = 0
    sent_s: float = 0


def deleting_orphans(send: Send, own_plays: OwnPlays) -> Send:
    games: dict[GameKey, _Game] = {}

    async def send_with_deletions(key: GameKey, events: Sequence[FeedEvent]) -> None:
        now_s = time.monotonic()
        if key not in games:
            for old in [k for k, each in games.items() if now_s - each.sent_s > _FORGOTTEN_AFTER_S]:
                del games[old]
        game = games.setdefault(key, _Game())
        game.inherited |= own_plays.inherit(key)
        ids = {event.id for event in events if isinstance(event, LogRow | Deletion)}
        is_resend = bool(ids) and ids == game.sent and any(type(e) is GameInfo for e in events)
        is_news = not ids <= game.sent
        game.sent, game.resends, game.sent_s = game.sent | ids, game.resends + is_resend, now_s
        if is_news or is_resend:
            await own_plays.note(key, game.inherited | game.sent)
        await send(key, [*_deletions(game, events), *events] if is_resend else events)

    return send_with_deletions


def _deletions(game: _Game, events: Sequence[FeedEvent]) -> list[Deletion]:
    orphans, last = game.inherited - game.sent, events[-1]
    is_final = isinstance(last, GameStatus) and last.status == "final"
    if len(orphans) > MANY_PLAYS and game.resends < _RESENDS_TO_DELETE_MANY and not is_final:
        return []
    return [
        Deletion(id=play, revision=last.revision, run=last.run, backfill=True)
        for play in sorted(orphans)
    ]
