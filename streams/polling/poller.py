"""Polls one game's summary until the game is over and corrections have stopped."""

import logging
import time
from datetime import UTC, datetime

from msgspec.structs import replace

from engine.events import FeedEvent
from engine.wire import GameKey
from streams.differ import RESPONSES_TO_DELETE, GameDiffer
from streams.documents import AnyDocument, DocumentError, Send
from streams.heartbeats import Vouch, no_heartbeats
from streams.http import FetchError
from streams.polling.listed import ListedGame
from streams.polling.site import PolledSite, backoff_polls

log = logging.getLogger(__name__)

# Intervals are counted in polls: multiples of `poll_s`, which is 5 s by default.
_POLLS_BETWEEN_REQUESTS = {"before": 3, "playing": 1, "paused": 3, "over": 6}
_POLLS_LONG_BEFORE_KICKOFF = 60
_KICKOFF_IS_NEAR_POLLS = 120
_RESEND_EVERY_POLLS = 12
_CORRECTION_WINDOW_POLLS = 360
_GIVE_UP_POLLS = 8640
_FAILURES_IN_AN_OUTAGE = 5


class GamePoller:
    def __init__(
        self,
        site: PolledSite,
        listed: ListedGame,
        send: Send,
        game_as: str | None = None,
        vouch: Vouch = no_heartbeats,
    ) -> None:
        self._site, self._listed, self._send, self._vouch = site, listed, send, vouch
        self._key = GameKey(site.league, game_as or listed.id)
        self._run = site.RUN if game_as else None
        self._differ = GameDiffer()
        self._body = b""
        self._read: tuple[AnyDocument, ListedGame] | None = None
        self._failures = 0
        self._polls_since_news = 0.0
        self._polls_since_resend = 0.0
        self._long_over = listed.stage == "over" and listed.is_long_past(datetime.now(UTC))

    def relist(self, listed: ListedGame) -> None:
        """The scoreboard speaks for a game only while its summary does not."""
        if self._failures:
            self._listed = listed

    async def follow(self, delay_polls: float) -> None:
        await self._site.wait(delay_polls)
        while True:
            news = await self._poll()
            if news:
                self._polls_since_news = 0
                await self._deliver(news)
            done = self._is_done()
            if done or self._polls_since_resend >= _RESEND_EVERY_POLLS:
                self._polls_since_resend = 0
                await self._deliver(self._differ.everything(time.time()))
            if done:
                return
            polls = self.polls_to_next_request()
            if not self._failures:
                self._vouch(self._key, (1.1 * polls + 1) * self._site.poll_s)
            self._polls_since_resend += polls
            self._polls_since_news += 0 if self._polls_to_kickoff() > 0 else polls
            await self._site.wait(polls)

    def polls_to_next_request(self) -> float:
        stage = "over" if self._is_over() else self._listed.stage
        polls: float = _POLLS_BETWEEN_REQUESTS[stage]
        if stage == "before" and self._polls_to_kickoff() > _KICKOFF_IS_NEAR_POLLS:
            polls = _POLLS_LONG_BEFORE_KICKOFF
        if self._failures:
            return max(polls, backoff_polls(self._failures))
        return 1 if self._differ.in_doubt or self._long_over else polls

    async def _poll(self) -> list[FeedEvent]:
        game = self._listed.id
        try:
            document, listed = self._document_in(await self._site.summary(game))
            news = self._differ.from_document(document, time.time())
        except FetchError as error:
            # Without the game's id, because one outage fails all games alike.
            self._fail(f"a request failed ({error}); trying again", error)
        except DocumentError as error:
            self._fail(f"game {game}: a response is left out: {error}", error)
        except Exception as error:
            # A fault of ours must not take the other games with it.
            self._fail(f"game {game}: reading failed: {error!r}", error, is_ours=True)
        else:
            if self._failures >= _FAILURES_IN_AN_OUTAGE:
                log.warning("%s: game %s is back", self._site.NAME, game)
            self._failures = 0
            if not self._differ.in_doubt:
                self._listed = listed
                self._long_over &= listed.stage == "over"
            return news
        return []

    def _document_in(self, body: bytes) -> tuple[AnyDocument, ListedGame]:
        if self._read is None or body != self._body:
            game, site = self._listed.id, self._site
            document, listed = site.read(game, body)
            if listed.id != game:
                raise DocumentError(f"it is about game {listed.id}")
            if document.key.league != site.league:
                raise DocumentError(f"it is about a game of {document.key.league}")
            self._body, self._read = body, (document, listed)
        return self._read

    def _fail(self, problem: str, error: Exception, is_ours: bool = False) -> None:
        self._site.report(problem, error if is_ours else None)
        self._failures += 1
        if self._failures == _FAILURES_IN_AN_OUTAGE:
            log.warning(
                "%s: game %s is not being updated (%s)", self._site.NAME, self._listed.id, error
            )

    async def _deliver(self, events: list[FeedEvent]) -> None:
        if self._run:
            events = [replace(event, run=self._run) for event in events]
        try:
            if events:
                await self._send(self._key, events)
        except Exception as error:
            # The next resend makes up for it.
            self._site.report(f"game {self._listed.id}: sending failed: {error!r}", error)

    def _is_over(self) -> bool:
        return self._differ.is_final or self._listed.stage == "over"

    def _is_done(self) -> bool:
        if self._polls_since_news >= _GIVE_UP_POLLS:
            self._site.report(f"game {self._listed.id} has stood still too long, and is given up")
            return True
        settled = self._long_over and not self._failures
        window = RESPONSES_TO_DELETE if settled else _CORRECTION_WINDOW_POLLS
        return self._is_over() and not self._differ.in_doubt and self._polls_since_news >= window

    def _polls_to_kickoff(self) -> float:
        if self._listed.starts_at is None or self._is_over():
            return 0
        return (self._listed.starts_at - datetime.now(UTC)).total_seconds() / self._site.poll_s
