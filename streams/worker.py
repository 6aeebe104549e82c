"""The worker: take what is waiting, run the engine, commit, and only then acknowledge."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, NoReturn

import msgspec

from engine.alerts.rules import AlertRules
from engine.core import Engine, Incoming
from engine.events import GameStatus
from engine.runs import Header
from engine.updates import Times
from engine.wire import GameKey, RefusedError, decode, decode_fact, run_named_in
from models.bundle import Models
from streams.bus import (
    STORE_FORMAT,
    DeadLetter,
    Heartbeat,
    Inbox,
    Message,
    Store,
    StoredGame,
    StoreError,
    dead_letter,
)
from streams.committer import Committer, Fence, Unfenced, Unwritten
from streams.heartbeats import HEARTBEAT_PREFIX, decode_heartbeat
from streams.metrics import Metrics
from streams.roster import Limits, Roster, Seat
from streams.tasks import first_to_fail

log = logging.getLogger(__name__)

# Work is counted in plays to compute. A batch is cut at this much, which bounds its memory and the
# wait for the lease's renewal. A new worker starts small, so that it gets somewhere even on a
# machine too slow to keep the lease through a whole batch.
_MOST_WORK = 128
_FIRST_WORK = 32
# More than this in one piece goes to a thread, so that the lease and the broker are looked after.
_WORK_FOR_A_THREAD = 512
_TIDY_EVERY_S = 1.0
_REFUSALS_LOGGED_EVERY_S = 1.0
_WRONG_KEYS = "another program has put something else under one of this game's keys"


class _Batch(NamedTuple):
    accepted: list[tuple[Message, Incoming]]
    dead: list[DeadLetter]
    work: int


class Worker:
    def __init__(
        self,
        models: Models,
        store: Store,
        on_run_refused: Callable[[str, str], None] = lambda run, reason: None,
        *,
        limits: Limits | None = None,
        fence: Fence | None = None,
        metrics: Metrics | None = None,
        alert_rules: AlertRules | None = None,
    ) -> None:
        self._engine = Engine(models, alert_rules)
        self._store = store
        self._on_run_refused = on_run_refused
        self._fence = fence or Unfenced()
        self._metrics = metrics or Metrics()
        self.roster = Roster(limits or Limits())
        self._committer = Committer(self._engine, store, self._fence, self.roster.keep_ms)
        self.backoff = self._committer.backoff
        self._turn = asyncio.Lock()
        self._work_allowed = _FIRST_WORK
        self._refusal_logged_s = 0.0

    async def run(self, inbox: Inbox) -> NoReturn:
        await first_to_fail(self._keep_working(inbox), self._keep_tidy())

    async def process(self, messages: Sequence[Message]) -> None:
        """Returns once every message is committed or dead-lettered."""
        async with self._turn:
            await self._process(messages)
            self._forget(self.roster.due_to_leave(time.monotonic()))

    async def tidy(self) -> None:
        async with self._turn:
            self._forget_unwritten(await self._committer.audit())
            self._forget(self.roster.due_to_leave(time.monotonic()))

    async def _keep_working(self, inbox: Inbox) -> NoReturn:
        while True:
            if messages := await inbox.receive():
                await self.process(messages)
                self._metrics.messages.inc(len(messages))
                self._metrics.lag.observe(time.time() - messages[0].received_s)
            inbox.acknowledge()

    async def _keep_tidy(self) -> NoReturn:
        while True:
            await asyncio.sleep(_TIDY_EVERY_S)
            await self.tidy()

    async def _process(self, messages: Sequence[Message]) -> None:
        waiting = iter(messages)
        while True:
            batch = await self._decode(waiting)
            is_last = batch.work < self._work_allowed
            await self._apply(batch)
            if is_last:
                return
            self._work_allowed = min(2 * self._work_allowed, _MOST_WORK)

    async def _decode(self, messages: Iterator[Message]) -> _Batch:
        accepted, dead, heartbeats, work, now_s = [], [], [], 0, time.monotonic()
        for message in messages:
            try:
                if message.topic.startswith(HEARTBEAT_PREFIX):
                    heartbeats.append(decode_heartbeat(message))
                    continue
                key, event = decode(message.topic, message.payload)
                seat = self.roster.hear(key, now_s) or await self._recover(key)
                if event.mode == "live":
                    seat.count_live(event)
            except RefusedError as error:
                dead.append(self._refuse(message, str(error)))
                continue
            accepted.append((message, Incoming(key, event, Times(message.received_s))))
            work += seat.work_for(event)
            if work >= self._work_allowed:
                break
        if heartbeats:
            await self._keep_heartbeats(dict(heartbeats))
        return _Batch(accepted, dead, work)

    async def _apply(self, batch: _Batch) -> None:
        accepted, dead, work = batch
        events = [incoming for _, incoming in accepted]
        try:
            if work < self._work_allowed + _WORK_FOR_A_THREAD:
                outcome = self._engine.apply(events)
            else:
                outcome = await asyncio.to_thread(self._engine.apply, events)
        except Exception as error:
            await self._isolate_fault(accepted, dead, error)
            return
        for key in outcome.games:
            self._settle(key)
        idle = {events[position].key for position, _ in outcome.refused} - outcome.games.keys()
        deleted = {key for key in idle if await self._was_deleted(key)}
        again = []
        for position, reason in outcome.refused:
            message, (key, _, _) = accepted[position]
            if key in deleted:
                again.append(message)
            else:
                dead.append(self._refuse(message, reason))
        published_s = time.time()
        for incoming in events:
            assert incoming.times is not None
            incoming.times.published_s = published_s
        overtaken, unwritable = unwritten = await self._committer.commit(outcome.games, dead)
        self._forget_unwritten(unwritten)
        self._metrics.updates.inc(
            sum(len(game.updates) for key, game in outcome.games.items() if key in self.roster)
        )
        if unwritable:
            dead = [self._refuse(m, _WRONG_KEYS) for m, each in accepted if each.key in unwritable]
            await self._committer.commit({}, dead)
        if again := again + [message for message, each in accepted if each.key in overtaken]:
            await self._process(again)

    async def _keep_heartbeats(self, heartbeats: dict[GameKey, Heartbeat]) -> None:
        now_s = time.monotonic()
        for key in heartbeats.keys() & self.roster.live.keys():
            self.roster.hear(key, now_s)
        await self._fence.confirmed()
        # The next beat makes up for one that is lost.
        with suppress(StoreError):
            await self._store.keep_heartbeats(heartbeats)

    async def _recover(self, key: GameKey) -> Seat:
        stored = await self._load(key)
        if stored and len(stored.facts) > _WORK_FOR_A_THREAD:
            await asyncio.to_thread(self._restore, key, stored)
        elif stored:
            self._restore(key, stored)
        return self.roster.admit(key, len(stored.facts) if stored else None, time.monotonic())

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

    def _settle(self, key: GameKey) -> None:
        facts = self._engine.facts(key)
        status = facts.get("status")
        is_finished = isinstance(status, GameStatus) and status.status == "final"
        self.roster.settle(key, len(facts), is_finished)

    async def _was_deleted(self, key: GameKey) -> bool:
        """Deleting a game's keys is how an operator frees its id, so memory must let go too."""
        with suppress(RefusedError):
            if self.roster.is_stored(key) and await self._load(key) is None:
                self._forget({key})
        return key not in self.roster

    async def _load(self, key: GameKey) -> StoredGame | None:
        return await self.backoff.until_done(lambda: self._store.load(key), (StoreError,))

    async def _isolate_fault(
        self, accepted: list[tuple[Message, Incoming]], dead: list[DeadLetter], error: Exception
    ) -> None:
        """A fault of our own costs the one message that met it, and no game."""
        self._forget({incoming.key for _, incoming in accepted})
        if len(accepted) == 1:
            log.error("the engine failed on a message", exc_info=error)
            dead.append(self._refuse(accepted.pop()[0], f"a fault in Gainline: {error!r}"))
        await self._committer.commit({}, dead)
        for message, _ in accepted:
            await self._process([message])

    def _forget_unwritten(self, unwritten: Unwritten) -> None:
        self._forget(unwritten.overtaken | unwritten.unwritable)

    def _forget(self, keys: set[GameKey]) -> None:
        for key in keys:
            self._engine.forget(key)
            self._committer.forget(key)
            self.roster.drop(key)

    def _refuse(self, message: Message, reason: str) -> DeadLetter:
        self._metrics.refused.inc()
        self._on_run_refused(run_named_in(message.payload), f"{message.topic[:256]}: {reason}")
        if (now_s := time.monotonic()) - self._refusal_logged_s >= _REFUSALS_LOGGED_EVERY_S:
            self._refusal_logged_s = now_s
            log.warning("refused a message on %r: %r", message.topic[:256], reason)
        return dead_letter(message, reason)
