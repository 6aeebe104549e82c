"""The worker between a real broker and a real Redis: at work while it holds the lease."""

import asyncio
import logging
from collections.abc import Callable
from typing import NamedTuple, NoReturn

from engine.alerts.rules import AlertRules
from models.bundle import Models
from streams.bus import OustedError
from streams.lease import GRACE_S, LEASE_S, Lease
from streams.metrics import Metrics
from streams.mqtt_client import Broker
from streams.mqtt_inbox import MqttInbox
from streams.recorder import RecordedInbox, Recorder
from streams.redis_store import RedisStore
from streams.roster import Limits
from streams.scope import Scope
from streams.tasks import first_to_fail
from streams.worker import Worker

log = logging.getLogger(__name__)

# As long as a dead worker's standby waits.
_CUT_OFF_AFTER_S = LEASE_S + GRACE_S


class Settings(NamedTuple):
    mqtt_url: str
    redis_url: str
    client_id: str
    scope: Scope
    limits: Limits
    alert_rules: AlertRules | None = None


class Term(NamedTuple):
    """What lasts as long as one lease. Memory does not: another worker may have written since."""

    inbox: MqttInbox
    worker: Worker


class ServedWorker:
    def __init__(self, settings: Settings, models: Models, recorder: Recorder | None) -> None:
        self._settings, self._models, self._recorder = settings, models, recorder
        self._broker = Broker.from_url(settings.mqtt_url)
        self._session_id = settings.scope.session_id(settings.client_id)
        self._store = RedisStore(settings.redis_url)
        self._lease = Lease(self._store, self._session_id, settings.scope)
        self.metrics = Metrics()
        # None while it stands by.
        self.term: Term | None = None

    @property
    def trouble(self) -> str | None:
        """What keeps it from working, or from standing by."""
        if self._lease.trouble or self.term is None:
            return self._lease.trouble
        return self.term.inbox.trouble or self.term.worker.backoff.cause

    async def run(self, on_ready: Callable[[], None], on_idle: Callable[[], None]) -> NoReturn:
        """Until cancelled. `on_ready` is called on each subscription."""
        try:
            while True:
                await self._lease.acquire()
                try:
                    await self._work(on_ready)
                except OustedError as error:
                    log.warning("disconnected, and standing by: %s", error)
                    self._lease.token = max(self._lease.token, error.fence + 1)
                finally:
                    on_idle()
                await asyncio.sleep(GRACE_S)
        finally:
            await self._store.close()

    async def _work(self, on_ready: Callable[[], None]) -> NoReturn:
        lease, settings = self._lease, self._settings
        inbox = MqttInbox(
            self._broker,
            self._session_id,
            on_ready,
            scope=settings.scope,
            # The broker throws out whoever has the session, so only the holder may connect.
            may_connect=lease.confirmed,
            on_shed=self.metrics.shed_frames.inc,
        )
        worker = Worker(
            self._models,
            self._store,
            inbox.note_refusal,
            limits=settings.limits,
            fence=lease,
            metrics=self.metrics,
            alert_rules=settings.alert_rules,
        )
        self.term = Term(inbox, worker)
        self.metrics.leases.inc()
        try:
            await first_to_fail(
                lease.keep(lambda: inbox.probe() > _CUT_OFF_AFTER_S),
                worker.run(RecordedInbox(inbox, self._recorder) if self._recorder else inbox),
            )
        finally:
            self.term = None
            await inbox.close()
            await lease.release()
