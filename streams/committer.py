"""Gets the engine's changes into the store exactly once, and puts back what the store loses.

Redis confirms a write before its disk or its replica has it, so a crash can take the last second
or two. Each game's newest updates are therefore kept until the store is seen to have them still,
some seconds later.
"""

import logging
import time
import uuid
from collections import deque
from collections.abc import Callable, Mapping
from itertools import count
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from engine.core import Changes, Engine
from engine.updates import State, Times
from engine.wire import GameKey, encode
from streams.bus import Commit, DeadLetter, GameCommit, Store, StoreError
from streams.retry import Backoff

log = logging.getLogger(__name__)

DURABLE_AFTER_S = 5.0
# About 10 MB.
MOST_RECENT_UPDATES = 20_000


class Fence(Protocol):
    @property
    def token(self) -> int: ...

    async def confirmed(self) -> None:
        """Waits until it is safe to believe that no other worker has taken over."""


class Unfenced:
    """For a worker that no other stands by for."""

    token = 0

    async def confirmed(self) -> None:
        pass


class Unwritten(NamedTuple):
    # Another writer has taken these further.
    overtaken: set[GameKey]
    unwritable: set[GameKey]


class _Recent(NamedTuple):
    at_s: float
    game: GameCommit


class Committer:
    def __init__(
        self, engine: Engine, store: Store, fence: Fence, keep_ms: Callable[[GameKey], int]
    ) -> None:
        self._engine, self._store, self._fence, self._keep_ms = engine, store, fence, keep_ms
        self.backoff = Backoff("the store")
        instance = uuid.uuid4().hex[:12]
        self._ids = (f"{instance}-{number}" for number in count())
        # In the order of their last commits.
        self._recent: dict[GameKey, deque[_Recent]] = {}
        self._recent_updates = 0

    async def commit(self, games: Mapping[GameKey, Changes], dead: list[DeadLetter]) -> Unwritten:
        return await self._write([self._encoded(*each) for each in games.items()], dead)

    async def audit(self) -> Unwritten:
        """Checks the games that have gone quiet, which no next commit would."""
        durable_s = time.monotonic() - DURABLE_AFTER_S
        quiet = {key: kept[-1] for key, kept in self._recent.items() if kept[-1].at_s < durable_s}
        probes = [
            replace(game, seq_before=game.seq, restart=False, facts={}, updates=[], latest={})
            for _, game in quiet.values()
        ]
        seqs = await self._send(probes, [])
        # A game that vanished from a healthy store was deleted on purpose.
        lost = [
            self._mended(probe, seq)
            for probe in probes
            if (seq := seqs.get(probe.key)) is not None
            and seq < probe.seq
            and (seq or self._store.failed_at_s > quiet[probe.key].at_s)
        ]
        for key in quiet:
            self.forget(key)
        return await self._write(lost, [])

    def forget(self, key: GameKey) -> None:
        self._recent_updates -= sum(_size(each) for each in self._recent.pop(key, ()))

    async def _write(self, games: list[GameCommit], dead: list[DeadLetter]) -> Unwritten:
        unwritten = Unwritten(set(), set())
        while games or dead:
            seqs, mended = await self._send(games, dead), []
            for game in games:
                if game.key not in seqs:
                    self._remember(game)
                elif (seq := seqs[game.key]) is None:
                    unwritten.unwritable.add(game.key)
                elif seq > game.seq_before:
                    unwritten.overtaken.add(game.key)
                else:
                    mended.append(self._mended(game, seq))
            games, dead = mended, []
        return unwritten

    async def _send(
        self, games: list[GameCommit], dead: list[DeadLetter]
    ) -> Mapping[GameKey, int | None]:
        if not games and not dead:
            return {}
        commit = Commit(next(self._ids), games, dead, self._fence.token)

        async def attempt() -> Mapping[GameKey, int | None]:
            await self._fence.confirmed()
            return await self._store.commit(commit)

        return await self.backoff.until_done(attempt, (StoreError,))

    def _remember(self, game: GameCommit) -> None:
        now_s = time.monotonic()
        kept = self._recent[game.key] = self._recent.pop(game.key, deque())
        if game.lost:
            # They are as fresh in the store as the rest, and as easily lost again.
            updates = [*(("", update) for update in game.lost), *game.updates]
            game = replace(game, lost=[], updates=updates)
        kept.append(_Recent(now_s, game))
        self._recent_updates += _size(kept[-1])
        while kept[0].at_s < now_s - DURABLE_AFTER_S:
            self._recent_updates -= _size(kept.popleft())
        while self._recent_updates > MOST_RECENT_UPDATES:
            key, oldest = next(iter(self._recent.items()))
            self._recent_updates -= _size(oldest.popleft())
            if not oldest:
                del self._recent[key]

    def _mended(self, game: GameCommit, stored_seq: int) -> GameCommit:
        """The store has lost writes that subscribers saw: write the game again, and keep `seq`."""
        log.warning("the store lost part of %s/%s; writing the game again", *game.key)
        lost = self._published(game.key, stored_seq, game.seq - len(game.updates))
        facts = {slot: encode(fact) for slot, fact in self._engine.facts(game.key).items()}
        if game.latest.get(State.signal) is None:
            times = Times(*[time.time()] * 2)
            present = self._encoded(game.key, self._engine.republish(game.key, times))
            latest = {
                signal: at + len(game.updates)
                for signal, at in present.latest.items()
                if at is not None
            }
            game = replace(
                present, updates=game.updates + present.updates, latest=game.latest | latest
            )
        return replace(game, seq_before=stored_seq, restart=True, facts=facts, lost=lost)

    def _published(self, key: GameKey, after_seq: int, last_seq: int) -> list[bytes]:
        """Those of the updates in this range that are still kept."""
        by_seq = {
            seq: update
            for _, game in self._recent.get(key, ())
            for seq, (_, update) in enumerate(game.updates, game.seq - len(game.updates) + 1)
        }
        return [by_seq[seq] for seq in sorted(by_seq) if after_seq < seq <= last_seq]

    def _encoded(self, key: GameKey, changes: Changes) -> GameCommit:
        first_seq = changes.seq_before + 1
        return GameCommit(
            key=key,
            seq_before=changes.seq_before,
            seq=changes.header.seq,
            header=encode(changes.header),
            restart=changes.restarted,
            facts={slot: encode(fact) for slot, fact in changes.facts.items()},
            updates=[(update.signal, encode(update)) for update in changes.updates],
            latest={
                signal: update.seq - first_seq if update else None
                for signal, update in changes.latest.items()
            },
            keep_ms=self._keep_ms(key),
        )


def _size(recent: _Recent) -> int:
    return 1 + len(recent.game.updates)
