"""Follows Sportradar: one push stream for all games, and REST for each game's gaps and status."""

import asyncio
import contextlib
import logging
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from engine.events import FeedEvent
from engine.wire import GameKey, RefusedError, game_key
from models.errors import UserError
from streams.documents import UNREADABLE, DocumentError, Report, Send
from streams.heartbeats import Vouch, no_heartbeats
from streams.http import FetchError, new_session
from streams.sportradar.client import KEY_VARIABLE, Client
from streams.sportradar.live_game import LiveGame
from streams.sportradar.settings import SportradarSettings
from streams.sportradar.shapes import Message

__all__ = ["SportradarSettings", "follow_sportradar"]

log = logging.getLogger(__name__)

TAKEOVER_RUN = "sportradar"
# The busiest Saturday has about 130 college games.
MOST_GAMES = 300
# One refusal may be a passing fault, and more so with a key that has worked.
_REFUSALS_TO_STOP = 3
_REFUSALS_TO_STOP_ONCE_ACCEPTED = 10
# After a connect, the first response may have been cached before the stream began.
_CHECKS_AT_CONNECT = 2
_CHECKS_AT_GAME_OVER = 24
_PROBLEMS_REMEMBERED = 1000


async def follow_sportradar(
    settings: SportradarSettings, send: Send, vouch: Vouch = no_heartbeats
) -> None:
    """Runs until cancelled, or until every named game has ended and had time for corrections."""
    async with new_session() as session:
        try:
            async with asyncio.TaskGroup() as tasks:
                await _Bridge(settings, Client(settings, session), send, vouch, tasks).run()
        except ExceptionGroup as group:
            raise group.exceptions[0] from None


@dataclass
class _Followed:
    key: GameKey
    game: LiveGame
    report: Report
    # REST requests still to be made at the quick pace.
    checks_due: int = 0
    wake: asyncio.Event = field(default_factory=asyncio.Event)
    sending: asyncio.Lock = field(default_factory=asyncio.Lock)

    def check_soon(self, times: int) -> None:
        self.checks_due = max(self.checks_due, times)
        self.wake.set()


class _Bridge:
    def __init__(
        self,
        settings: SportradarSettings,
        client: Client,
        send: Send,
        vouch: Vouch,
        tasks: asyncio.TaskGroup,
    ) -> None:
        self._settings, self._client, self._send, self._tasks = settings, client, send, tasks
        self._vouch = vouch
        self._games: dict[str, _Followed] = {}
        self._report = _reporter("Sportradar's stream")
        self._connected = self._stream_accepted = self._rest_accepted = False

    async def run(self) -> None:
        stream = self._tasks.create_task(self._keep_listening())
        if not self._settings.games:
            return
        named = {game: self._start(game) for game in dict.fromkeys(self._settings.games)}
        found = [await task for task in named.values()]
        stream.cancel()
        if not any(found):
            raise UserError(f"Sportradar has no {self._settings.league} game {', '.join(named)}")

    def _start(self, game_id: str) -> asyncio.Task[bool]:
        league, report = self._settings.league, _reporter(f"Sportradar game {game_id}")
        key = game_key(league, self._settings.game_as or game_id)
        self._games[game_id] = _Followed(key, LiveGame(league, game_id, report), report)
        self._games[game_id].checks_due = _CHECKS_AT_CONNECT
        return self._tasks.create_task(self._keep_checking(game_id))

    async def _keep_listening(self) -> None:
        failures = refusals = 0
        cause = None
        while True:
            began_s = time.monotonic()
            error = await self._listen()
            # Each connection costs a request, so one that drops at once is no success.
            lasted = self._connected and time.monotonic() - began_s > 2 * self._settings.silence_s
            failures = 1 if lasted else failures + 1
            refusals = refusals + 1 if error.status in (401, 403) else 0
            accepted = self._stream_accepted
            if refusals >= (_REFUSALS_TO_STOP_ONCE_ACCEPTED if accepted else _REFUSALS_TO_STOP):
                raise self._rejected("the push stream, which is a paid extra", error)
            if self._connected or str(error) != cause:
                log.warning("Sportradar's stream is down (%s); connecting again", error)
            if self._connected:
                self._check_all()
            self._connected, cause = False, str(error)
            await asyncio.sleep(self._retry_delay_s(failures))

    async def _listen(self) -> FetchError:
        """Returns what ended the connection."""
        try:
            async with self._client.stream(self._report) as lines:
                log.info("Sportradar's stream is connected")
                self._connected = self._stream_accepted = True
                self._check_all()
                async for line in lines:
                    await self._take(line)
        except FetchError as error:
            return error
        return FetchError("the server closed it")

    def _check_all(self) -> None:
        for followed in self._games.values():
            followed.check_soon(_CHECKS_AT_CONNECT)

    async def _take(self, line: bytes) -> None:
        try:
            message = msgspec.json.decode(line, type=Message, strict=False)
        except UNREADABLE as error:
            self._report(f"a line is left out: {error}")
            # It may have held any game's play.
            self._check_all()
            return
        # The stream carries every game, so any line of it, its own heartbeat too, speaks for all.
        for each in self._games.values():
            self._answered(each)
        if message.payload is None or not (followed := self._game(message.payload.game.id)):
            return
        await self._publish(followed, lambda now_s: followed.game.from_push(message, now_s))
        event = message.payload.event
        if event and event.event_type == "game_over" and not followed.game.ended:
            followed.check_soon(_CHECKS_AT_GAME_OVER)
        elif event and followed.game.ended:
            # A correction may change the final score, which only REST states.
            followed.check_soon(_CHECKS_AT_CONNECT)

    def _game(self, game_id: str) -> _Followed | None:
        if game_id not in self._games and not self._settings.games:
            try:
                if len(self._games) >= MOST_GAMES:
                    raise RefusedError(f"the limit is {MOST_GAMES} games at once")
                self._start(game_id)
            except RefusedError as error:
                self._report(f"a game is left out: {error}")
        return self._games.get(game_id)

    async def _keep_checking(self, game_id: str) -> bool:
        """Until the game is done with. False if Sportradar has no such game."""
        followed, settings = self._games[game_id], self._settings
        failures = refusals = 0
        ended_s = None
        while True:
            followed.wake.clear()
            error = await self._check(game_id, followed)
            failures = failures + 1 if error else 0
            status = error.status if isinstance(error, FetchError) else None
            refusals = refusals + 1 if status in (401, 403, 404) else 0
            if refusals >= _REFUSALS_TO_STOP and isinstance(error, FetchError):
                if status != 404 and not self._rest_accepted:
                    raise self._rejected("play-by-play", error)
                if status == 404 and not followed.game.known:
                    followed.report("there is no such game")
                    break
            if error:
                followed.report(f"its play-by-play is unavailable ({error}); trying again")
            await self._publish(followed, followed.game.resend_if_due)
            ended_s = (ended_s or time.monotonic()) if followed.game.ended else None
            closing = ended_s and time.monotonic() - ended_s >= settings.correction_window_s
            if closing and (error or not followed.game.in_doubt):
                break
            await self._pause(followed, failures)
        del self._games[game_id]
        return followed.game.known

    async def _check(self, game_id: str, followed: _Followed) -> FetchError | DocumentError | None:
        owed = followed.checks_due
        try:
            content = await self._client.play_by_play(game_id)
            self._rest_accepted = True
            ended = followed.game.ended
            await self._publish(followed, lambda now_s: followed.game.from_rest(content, now_s))
        except (FetchError, DocumentError) as error:
            return error
        self._answered(followed)
        # A request that began before a connect does not count towards that connect's checks.
        if owed and not followed.wake.is_set():
            just_ended = followed.game.ended and not ended
            followed.checks_due = 1 if just_ended else followed.checks_due - 1
        return None

    def _answered(self, followed: _Followed) -> None:
        if followed.game.known:
            self._vouch(followed.key, self._settings.silence_s)

    async def _pause(self, followed: _Followed, failures: int) -> None:
        settings = self._settings
        if failures:
            await asyncio.sleep(self._retry_delay_s(failures))
            return
        # Never sooner: within its cache's lifetime REST only repeats itself.
        await asyncio.sleep(settings.recheck_s)
        blind = not self._connected and not followed.game.ended
        if not (blind or followed.checks_due or followed.game.in_doubt):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(settings.refresh_s - settings.recheck_s):
                    await followed.wake.wait()

    async def _publish(self, followed: _Followed, news: Callable[[float], list[FeedEvent]]) -> None:
        async with followed.sending:
            events = news(time.time())
            if self._settings.game_as:
                events = [replace(event, run=TAKEOVER_RUN) for event in events]
            if events:
                await self._send(followed.key, events)

    def _retry_delay_s(self, failures: int) -> float:
        delay_s = self._settings.first_retry_s * 2.0 ** min(failures - 1, 20)
        return min(delay_s, self._settings.longest_retry_s) * random.uniform(0.5, 1)

    def _rejected(self, what: str, error: FetchError) -> UserError:
        return UserError(
            f"Sportradar rejected the key in {KEY_VARIABLE} ({error}). Check that it has "
            f"{self._settings.access} access to {self._settings.league} and covers {what}"
        )


def _reporter(source: str) -> Report:
    """A game is read again at every message, so each problem is logged only once."""
    seen: set[str] = set()

    def report(problem: str) -> None:
        if problem not in seen:
            if len(seen) >= _PROBLEMS_REMEMBERED:
                seen.clear()
            seen.add(problem)
            log.warning("%s: %s", source, problem)

    return report
