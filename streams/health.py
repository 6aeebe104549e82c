"""The worker's `/healthz` and `/metrics`."""

import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import ProcessCollector
from prometheus_client.aiohttp import make_aiohttp_handler
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from models.errors import UserError
from streams.served import ServedWorker


@asynccontextmanager
async def health_server(served: ServedWorker, host: str, port: int) -> AsyncIterator[None]:
    async def healthz(request: web.Request) -> web.Response:
        trouble, role = served.trouble, "active" if served.term else "standby"
        report = {"ok": not trouble, "role": role, "trouble": trouble}
        return web.json_response(report, status=503 if trouble else 200)

    registry = served.metrics.registry
    registry.register(_Present(served))
    ProcessCollector(registry=registry)
    app = web.Application()
    app.router.add_get("/healthz", healthz)
    app.router.add_get("/metrics", make_aiohttp_handler(registry))
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except (OSError, OverflowError) as error:
            raise UserError(f"cannot listen on {host}:{port}: {error}") from error
        yield
    finally:
        await runner.cleanup()


class _Present(Collector):
    """Read when asked for, so that it costs the live path nothing."""

    def __init__(self, served: ServedWorker) -> None:
        self._served = served

    def collect(self) -> Iterator[GaugeMetricFamily]:
        term = self._served.term
        yield GaugeMetricFamily("gainline_active", "1 at work, 0 standing by.", int(bool(term)))
        yield GaugeMetricFamily("gainline_healthy", "As /healthz.", int(not self._served.trouble))
        if term is None:
            return
        yield GaugeMetricFamily("gainline_backlog_messages", "Waiting.", term.inbox.waiting)
        roster, now_s = term.worker.roster, time.monotonic()
        games = GaugeMetricFamily("gainline_games", "In memory.", labels=["state"])
        games.add_metric(["live"], len(roster.live))
        games.add_metric(["finished"], len(roster.finished))
        yield games
        ages = GaugeMetricFamily(
            "gainline_feed_age_seconds",
            "Since a live game's last message or heartbeat.",
            labels=["league", "game"],
        )
        for key, seat in roster.live.items():
            ages.add_metric(key, now_s - seat.heard_s)
        yield ages
