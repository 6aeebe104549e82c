"""`/healthz` and Prometheus's `/metrics`."""

from collections.abc import Iterator

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gainline.web.exchange import as_json, gateway_of
from gainline.web.gateway import Gateway


class _Collector:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    def collect(self) -> Iterator[Metric]:
        boards, pages = self._gateway.boards, self._gateway.pages
        yield GaugeMetricFamily("gainline_gateway_store_up", "1 or 0", int(boards.store_is_up))
        yield GaugeMetricFamily("gainline_gateway_pages", "Pages following a game", pages.pages)
        yield GaugeMetricFamily("gainline_gateway_games", "Games in memory", len(boards.by_key))
        yield CounterMetricFamily("gainline_gateway_updates", "Updates read", boards.updates_read)
        labels = ("league", "game")
        ages = GaugeMetricFamily(
            "gainline_gateway_feed_age_seconds", "Since a heartbeat or a new play", labels=labels
        )
        stale = GaugeMetricFamily("gainline_gateway_feed_stale", "1 or 0", labels=labels)
        for key, board in boards.by_key.items():
            if not board.is_final:
                ages.add_metric(key, boards.feed_age_s(board))
                stale.add_metric(key, int(boards.feed(board) in ("stale", "store_down")))
        yield from (ages, stale)


async def healthz(request: Request) -> Response:
    is_up = gateway_of(request).boards.store_is_up
    return as_json(
        {"status": "ok" if is_up else "the store does not answer"}, 200 if is_up else 503
    )


async def metrics(request: Request) -> Response:
    text = generate_latest(_Collector(gateway_of(request)))
    return Response(text, media_type=CONTENT_TYPE_LATEST)


ROUTES = [Route("/healthz", healthz), Route("/metrics", metrics)]
