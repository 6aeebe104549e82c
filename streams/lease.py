"""The right to write a set of games, which one worker holds while others stand by.

Nothing that is published depends on its timing: the token kept with each game turns away an
earlier holder, and the commit's check of `seq` turns away whoever is behind.
"""

import asyncio
import logging
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import msgspec
from msgspec import Struct

from models.errors import UserError
from streams.bus import OustedError, StoreError
from streams.redis_store import RedisStore
from streams.scope import Scope

log = logging.getLogger(__name__)

LEASES_KEY = "gainline:{workers}:leases"
LEASE_S = 1.0
# A standby must see the lease lapsed for this long, in case it was Redis that paused.
GRACE_S = 0.5
# The holder should carry on then, since it alone remembers what Redis may have lost.
_GRACE_AFTER_OUTAGE_S = 3.0
_RENEW_EVERY_S = 0.25
_LOOK_EVERY_S = 0.1
_SCRIPT = (Path(__file__).parent / "lease.lua").read_bytes()


class Entry(Struct):
    """As `lease.lua` stores it."""

    session: str
    # Lua writes an empty list as {}.
    only: tuple[str, ...] | dict[str, str]
    holder: str
    until_ms: int
    standby_ms: int

    @property
    def scope(self) -> Scope:
        return Scope(tuple(self.only))


class Lease:
    def __init__(self, store: RedisStore, session_id: str, scope: Scope) -> None:
        self._store, self._session_id, self._scope = store, session_id, scope
        self._holder = f"process {os.getpid()} on {socket.gethostname()}"
        self._valid_until_s = 0.0
        self._renewed = asyncio.Event()
        self.token = 0
        # Why Redis did not answer the last call.
        self.trouble: str | None = "Redis has not answered yet"

    async def acquire(self) -> None:
        """Stands by for as long as another worker of the same session holds it."""
        seen, since_s, has_waited, grace_s = None, 0.0, False, GRACE_S
        while True:
            is_due = seen == "lapsed" and time.monotonic() - since_s >= grace_s
            # Who has held it before must not snatch it back from a successor either.
            may_claim = is_due or not (has_waited or self.token)
            outcome, detail = await self._call("claim" if may_claim else "look")
            if outcome == "held":
                self.token = detail
                return
            if outcome != seen:
                seen, since_s = outcome, time.monotonic()
            if outcome == "taken":
                if not has_waited:
                    log.info("standing by: %s is at work", _entry(detail).holder)
                has_waited, grace_s = True, GRACE_S
            elif outcome == "unknown":
                grace_s = _GRACE_AFTER_OUTAGE_S
            # A worker that was just killed overlaps only until its lease ends.
            if outcome == "overlap" and time.monotonic() - since_s > LEASE_S + GRACE_S:
                raise self._overlap(_entry(detail))
            await asyncio.sleep(_LOOK_EVERY_S)

    async def keep(self, is_cut_off: Callable[[], bool]) -> NoReturn:
        """Renews it until it is lost, or a standby might reach the broker where this cannot."""
        while True:
            await asyncio.sleep(_RENEW_EVERY_S)
            outcome, standby_waits = await self._call("renew")
            if outcome == "lost":
                raise OustedError("another worker has taken over")
            if standby_waits and is_cut_off():
                raise OustedError("the broker is out of reach, so the standby may try")

    async def confirmed(self) -> None:
        """Returns at once, unless the lease may have lapsed, as after a pause."""
        while time.monotonic() >= self._valid_until_s:
            self._renewed.clear()
            await self._renewed.wait()

    async def release(self) -> None:
        """Spares the standby its wait."""
        self._valid_until_s = 0.0
        with suppress(TimeoutError):
            async with asyncio.timeout(LEASE_S):
                await self._call("release")

    async def _call(self, action: str) -> tuple[str, Any]:
        only, began_s = msgspec.json.encode(self._scope.parts), time.monotonic()
        arguments = [action, self._session_id, only, self._holder, self.token, int(1000 * LEASE_S)]
        try:
            outcome, detail = await self._store.run_script(_SCRIPT, [LEASES_KEY], arguments)
        except StoreError as error:
            if str(error) != self.trouble:
                log.warning("the store is unavailable (%s); trying again until it is back", error)
            self.trouble = str(error)
            return "unknown", 0
        if self.trouble and self.token:
            log.info("the store is back")
        self.trouble = None
        if outcome == b"held":
            self._valid_until_s = began_s + LEASE_S
            self._renewed.set()
        return outcome.decode(), detail

    def _overlap(self, rival: Entry) -> UserError:
        return UserError(
            f"this worker would take {self._scope}, which overlaps with {rival.session} "
            f"({rival.holder}), which takes {rival.scope}. Give them different games with --only, "
            "or the same --only and --client-id to make this one a standby"
        )


async def leases(store: RedisStore) -> list[Entry]:
    """Lapsed ones too."""
    return [_entry(each) for each in await store.call("hvals", LEASES_KEY)]


def _entry(stored: bytes) -> Entry:
    return msgspec.json.decode(stored, type=Entry)
