"""The worker: take what is waiting, run the engine, commit, and only then acknowledge."""

import logging
import time
import uuid
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from typing import NoReturn

import msgspec
from msgspec.structs import replace

from engine.core import Changes, Engine, Incoming
from engine.runs import Header
from engine.updates import State, Times
from engine.wire import GameKey, RefusedError, decode, decode_fact, encode, run_named_in
from models.bundle import Models
from streams.bus import (
    STORE_FORMAT,
    Commit,
    DeadLetter,
    GameCommit,
    Inbox,
    Message,
    Store,
    StoredGame,
    StoreError,
    dead_letter,
)
from streams.heartbeats import HEARTBEAT_PREFIX, decode_heartbeat
from streams.retry import Backoff

log = logging.getLogger(__name__)

# The games heard from least recently leave memory, and come back from the store when needed.
MAX_GAMES_IN_MEMORY = 512
_REFUSALS_LOGGED_EVERY_S = 1.0
_WRONG_KEYS = "another program has put something else under one of this game's keys"


class Worker:
    def __init__(
        self,
        models: Models,
        store: Store,
        on_run_refused: Callable[[str, str], None] = lambda run, reason: None,
    ) -> None:
        self._engine = Engine(models)
        self._store = store
        self._on_run_refused = on_run_refused
        self._in_memory: OrderedDict[GameKey, None] = OrderedDict()
        self._backoff = Backoff("the store")
        instance = uuid.uuid4().hex[:12]
        self._commit_ids = (f"{instance}-{number}" for number in count())
        self._refusal_logged_s = 0.0

    async def run(self, inbox: Inbox) -> NoReturn:
        while True:
            await self.process(await inbox.receive())
            inbox.acknowledge()

    async def process(self, messages: Sequence[Message]) -> None:
        """Returns once every message is committed or dead-lettered."""
        accepted, dead = await self._decode(messages)
        try:
            outcome = self._engine.apply([incoming for _, incoming in accepted])
        except Exception as error:
            await self._isolate_fault(accepted, dead, error)
            return
        idle = {accepted[position][1].key for position, _ in outcome.refused} - outcome.games.keys()
        deleted = {key for key in idle if await self._was_deleted(key)}
        again = []
        for position, reason in outcome.refused:
            message, (key, _, _) = accepted[position]
            if key in deleted:
                again.append(message)
            else:
                dead.append(self._refuse(message, reason))
        published_s = time.time()
        for _, incoming in accepted:
            assert incoming.times is not None
            incoming.times.published_s = published_s
        games = [_game_commit(key, changes) for key, changes in outcome.games.items()]
        overtaken, unwritable = await self._commit(games, dead)
        self._forget(overtaken | unwritable)
        await self._commit(
            [], [self._refuse(m, _WRONG_KEYS) for m, each in accepted if each.key in unwritable]
        )
        if again := again + [message for message, each in accepted if each.key in overtaken]:
            await self.process(again)
        while len(self._in_memory) > MAX_GAMES_IN_MEMORY:
            self._forget({next(iter(self._in_memory))})

    async def _decode(
        self, messages: Sequence[Message]
    ) -> tuple[list[tuple[Message, Incoming]], list[DeadLetter]]:
        accepted, dead, heartbeats = [], [], []
        for message in messages:
            try:
                if message.topic.startswith(HEARTBEAT_PREFIX):
                    heartbeats.append(decode_heartbeat(message))
                    continue
                key, event = decode(message.topic, message.payload)
                if key in self._in_memory:
                    self._in_memory.move_to_end(key)
                else:
                    await self._recover(key)
                accepted.append((message, Incoming(key, event, Times(message.received_s))))
            except RefusedError as error:
                dead.append(self._refuse(message, str(error)))
        if heartbeats:
            # The next beat makes up for one that is lost.
            with suppress(StoreError):
                await self._store.keep_heartbeats(dict(heartbeats))
        return accepted, dead

    async def _recover(self, key: GameKey) -> None:
        if stored := await self._load(key):
            self._restore(key, stored)
        self._in_memory[key] = None

    def _restore(self, key: GameKey, stored: StoredGame) -> None:
        if stored.format != STORE_FORMAT:
            raise RefusedError(
                f"the game is stored in format {stored.format}; this release reads {STORE_FORMAT}"
            )
        try:
            header = msgspec.json.decode(stored.header, type=Header)
            facts = (decode_fact(fact, key.league) for fact in stored.facts)
            self._engine.restore(key, header, facts)
        except Exception as error:
            raise RefusedError(f"the stored game cannot be recovered: {error}") from error

    async def _was_deleted(self, key: GameKey) -> bool:
        """Deleting a game's keys is how an operator frees its id, so memory must let go too."""
        with suppress(RefusedError):
            if key in self._in_memory and await self._load(key) is None:
                self._forget({key})
        return key not in self._in_memory

    async def _load(self, key: GameKey) -> StoredGame | None:
        return await self._backoff.until_done(lambda: self._store.load(key), (StoreError,))

    async def _commit(
        self, games: list[GameCommit], dead: list[DeadLetter]
    ) -> tuple[set[GameKey], set[GameKey]]:
        """Returns the games that another writer has taken further, and the unwritable ones."""
        if not games and not dead:
            return set(), set()
        commit = Commit(next(self._commit_ids), games, dead)
        seqs = await self._backoff.until_done(lambda: self._store.commit(commit), (StoreError,))
        overtaken, unwritable, mended = set(), set(), []
        for game in (game for game in games if game.key in seqs):
            if (seq := seqs[game.key]) is None:
                unwritable.add(game.key)
            elif seq > game.seq_before:
                overtaken.add(game.key)
            else:
                mended.append(self._mended(game, seq))
        more = await self._commit(mended, [])
        return overtaken | more[0], unwritable | more[1]

    def _mended(self, game: GameCommit, stored_seq: int) -> GameCommit:
        """The store has lost writes that subscribers saw: write the game again, and keep `seq`."""
        log.warning("the store lost part of %s/%s; writing the game again", *game.key)
        facts = {slot: encode(fact) for slot, fact in self._engine.facts(game.key).items()}
        if game.latest.get(State.signal) is None:
            present = _game_commit(
                game.key, self._engine.republish(game.key, Times(*[time.time()] * 2))
            )
            latest = {
                signal: at + len(game.updates)
                for signal, at in present.latest.items()
                if at is not None
            }
            game = replace(
                present, updates=game.updates + present.updates, latest=game.latest | latest
            )
        return replace(game, seq_before=stored_seq, restart=True, facts=facts)

    async def _isolate_fault(
        self, accepted: list[tuple[Message, Incoming]], dead: list[DeadLetter], error: Exception
    ) -> None:
        """A fault of our own costs the one message that met it, and no game."""
        self._forget({incoming.key for _, incoming in accepted})
        if len(accepted) == 1:
            log.error("the engine failed on a message", exc_info=error)
            dead.append(self._refuse(accepted.pop()[0], f"a fault in Gainline: {error!r}"))
        await self._commit([], dead)
        for message, _ in accepted:
            await self.process([message])

    def _forget(self, keys: set[GameKey]) -> None:
        for key in keys:
            self._engine.forget(key)
            self._in_memory.pop(key, None)

    def _refuse(self, message: Message, reason: str) -> DeadLetter:
        self._on_run_refused(run_named_in(message.payload), f"{message.topic[:256]}: {reason}")
        if (now_s := time.monotonic()) - self._refusal_logged_s >= _REFUSALS_LOGGED_EVERY_S:
            self._refusal_logged_s = now_s
            log.warning("refused a message on %r: %r", message.topic[:256], reason)
        return dead_letter(message, reason)


def _game_commit(key: GameKey, changes: Changes) -> GameCommit:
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
    )
