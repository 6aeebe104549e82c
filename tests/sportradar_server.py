"""Stands in for Sportradar on loopback: an API host, and the stream's host that it redirects to."""

import asyncio
import contextlib
import copy
import gzip
import json
import time
from collections import Counter
from datetime import UTC, datetime

from aiohttp import web

API_KEY = "secret-key-8c1f"
TOKEN = "secret-token-77ab"
HEARTBEAT = b'{"heartbeat":{"interval":5000}}\r\n'


def capture(data, name):
    return gzip.decompress((data / "feeds" / "sportradar" / name).read_bytes())


def bal_cin(data):
    return json.loads(capture(data, "nfl_2018_BAL_CIN_final_pbp.json.gz"))


def entries_of(document):
    """Each with its period, as push gives them."""
    return [
        entry | {"period": {"number": period["number"], "sequence": period["sequence"]}}
        for period in document["periods"]
        for row in period["pbp"]
        for entry in row.get("events", [row])
    ]


def document_with(header, entries, **fields):
    periods = {}
    for entry in entries:
        periods.setdefault(entry["period"]["sequence"], []).append(entry)
    rows = [
        {"sequence": number, "pbp": [{"type": "drive", "events": events}]}
        for number, events in sorted(periods.items())
    ]
    return header | {"periods": rows} | fields


def scoring_drives(data, name):
    """A real boxscore's header and plays, to be put in a play-by-play's wrapping."""
    header = json.loads(capture(data, f"nfl_{name}_boxscore.json.gz"))
    plays = [play for drive in header.pop("scoring_drives") for play in drive["plays"]]
    return header, [play | {"period": play.get("quarter") or play["overtime"]} for play in plays]


def under_review(entry):
    statistics = [stat | {"nullified": True} for stat in entry["statistics"]]
    details = [{"category": "review_pending"}]
    return entry | {"official": False, "statistics": statistics, "details": details}


def push_line(game_id, entry, operation="update"):
    payload = {"game": {"id": game_id, "status": "inprogress"}, "event": entry}
    return json.dumps({"payload": payload, "metadata": {"operation": operation}}).encode() + b"\r\n"


async def until(condition):
    async with asyncio.timeout(50):
        while not condition():
            await asyncio.sleep(0.002)


class Sportradar:
    """`faults` lists what the next requests meet, by route: a status, or a word."""

    def __init__(self, header, stamps=False):
        self.header, self.status, self.entries = header, "inprogress", {}
        self.faults = {"rest": [], "subscribe": [], "stream": []}
        self.always = {}
        self.retry_after = "0.02"
        self.met, self.requests, self.keys_at_stream_host = Counter(), [], []
        self._stamps, self._changes, self._copies = stamps, 0, []
        self._listener = None

    @contextlib.asynccontextmanager
    async def running(self):
        api, stream = web.Application(), web.Application()
        api.router.add_get("/{product:.*}/v7/en/games/{game}/pbp.json", self._rest)
        api.router.add_get("/{product:.*}/stream/en/events/subscribe", self._subscribe)
        stream.router.add_get("/events", self._stream)
        async with contextlib.AsyncExitStack() as stack:
            self.url, self._stream_url = [await _serve(app, stack) for app in (api, stream)]
            yield self

    @property
    def connected(self):
        return self._listener is not None

    def document(self):
        return document_with(self.header, self.entries.values(), status=self.status)

    def put(self, entry, cut=False):
        """Returns the line, for a repeat."""
        entry = copy.copy(entry)
        if self._stamps:
            entry["updated_at"] = self._stamp()
        self.entries[entry["id"]] = entry
        line = push_line(self.header["id"], entry)
        self.write(line[: len(line) // 2] + b"\n" if cut else line)
        return line

    def delete(self, entry_id):
        del self.entries[entry_id]
        stub = {"id": entry_id, "deleted": self._stamp()}
        self.write(push_line(self.header["id"], stub, "delete"))

    def write(self, what):
        """Bytes, "drop" or "stall". With nobody connected it is lost."""
        if self._listener:
            self._listener.put_nowait(what)
        if isinstance(what, str):
            self._listener = None

    def _stamp(self):
        self._changes += 1
        return datetime.fromtimestamp(1.7e9 + self._changes, UTC).isoformat()

    def _fault(self, route, request):
        self.requests.append((route, request.path, time.monotonic()))
        fault = self.faults[route].pop(0) if self.faults[route] else self.always.get(route)
        if route != "stream" and request.headers.get("x-api-key") != API_KEY:
            fault = 403
        self.met[route, fault] += 1
        return fault

    def _refusal(self, status, request):
        headers = {"Retry-After": self.retry_after} if status == 429 else {}
        return web.Response(status=status, text=f"{request.url} {request.headers}", headers=headers)

    async def _rest(self, request):
        if isinstance(fault := self._fault("rest", request), int):
            return self._refusal(fault, request)
        if request.match_info["game"] != self.header["id"]:
            return self._refusal(404, request)
        if fault == "redirect":
            raise web.HTTPFound(f"{self._stream_url}/events?token={TOKEN}")
        self._copies = [*self._copies[-3:], json.dumps(self.document()).encode()]
        body = self._copies[0 if fault == "stale" else -1]
        return web.Response(body=body[: len(body) // 2] if fault == "cut" else body)

    async def _subscribe(self, request):
        if isinstance(fault := self._fault("subscribe", request), int):
            return self._refusal(fault, request)
        host = {"bad_url": "http://[", "ftp": "ftp://127.0.0.1"}.get(fault, self._stream_url)
        return web.Response(status=302, headers={"Location": f"{host}/events?token={TOKEN}"})

    async def _stream(self, request):
        self.keys_at_stream_host += request.headers.getall("x-api-key", [])
        if isinstance(fault := self._fault("stream", request), int):
            return self._refusal(fault, request)
        if fault == "garbage":
            request.transport.write(f"NOT HTTP {TOKEN}\r\n\r\n".encode())
            request.transport.close()
            return web.Response()
        assert request.query["token"] == TOKEN
        response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
        self._listener = queue = asyncio.Queue()
        try:
            await response.prepare(request)
            while isinstance(what := await _next(queue), bytes):
                await response.write(what)
            self.met["stream", what] += 1
            if what == "stall":
                await asyncio.Event().wait()
            await response.write(b'{"payload":{"game":{"id":"')
            request.transport.close()
        except ConnectionError:
            pass
        finally:
            if self._listener is queue:
                self._listener = None
        return response


async def _next(queue):
    try:
        async with asyncio.timeout(0.05):
            return await queue.get()
    except TimeoutError:
        return HEARTBEAT


async def _serve(app, stack):
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    return f"http://127.0.0.1:{runner.addresses[0][1]}"
