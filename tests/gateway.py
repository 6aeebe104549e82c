"""Runs `gainline serve` as a user would, and talks to it over HTTP."""

import http.client
import json
import re
import select
import subprocess
from contextlib import contextmanager
from typing import NamedTuple

from engine.wire import encode
from streams.servers import free_port
from tests.games import at, info, play
from tests.served import GAINLINE, eventually

JSON = {"Content-Type": "application/json"}


class Reply(NamedTuple):
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Gateway:
    """It can be killed and started again on the same port."""

    def __init__(self, *options, env=None):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command = [*GAINLINE, "serve", "--port", str(self.port), *map(str, options)]
        self._env, self.token = env, None

    def start(self):
        self.process = subprocess.Popen(
            self._command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=self._env,
        )
        assert select.select([self.process.stdout], [], [], 60)[0], "it never said it was ready"
        self.first_line = self.process.stdout.readline()
        assert re.match("ready", self.first_line), self.first_line

    def stop(self, gently=False):
        """Returns what it printed."""
        self.process.terminate() if gently else self.process.kill()
        said = self.process.communicate(timeout=30)[0]
        assert "Traceback" not in said, said
        return said

    def call(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        own = (JSON if body is not None else {}) | (
            {"Authorization": f"Bearer {self.token}"} if self.token else {}
        )
        payload = body if body is None or isinstance(body, bytes) else encode(body)
        try:
            connection.request(method, path, payload, own | (headers or {}))
            reply = connection.getresponse()
            return Reply(reply.status, dict(reply.getheaders()), reply.read().decode())
        finally:
            connection.close()

    def get(self, path, **headers):
        return self.call("GET", path, headers=headers)

    def ask(self, method, path, body=None):
        reply = self.call(method, path, body)
        assert reply.status == 200, reply.text
        return reply.json

    def enter(self, game, *events):
        """Each is in the store when this returns."""
        for event in events:
            self.ask("POST", f"/api/games/{game}/events", event)

    def set_output(self, name="main", **settings):
        self.ask("PUT", f"/api/desk/outputs/{name}", settings)

    def put_on_air(self, game):
        self.ask(
            "PUT", "/api/desk/on-air", dict(zip(("league", "game"), game.split("/"), strict=True))
        )

    def row(self, game="on-air", output="main"):
        [row] = self.ask("GET", f"/graphics/{game}.json?output={output}")
        return row

    def await_row(self, game="on-air", output="main", **wanted):
        def matching():
            reply = self.get(f"/graphics/{game}.json?output={output}")
            return reply.status == 200 and wanted.items() <= reply.json[0].items() and reply.json[0]

        return eventually(matching)


@contextmanager
def gateway(*options, env=None):
    running = Gateway(*options, env=env)
    running.start()
    try:
        yield running
    finally:
        if running.process.returncode is None:
            running.stop()


def late_game(**fields):
    """Level, with five minutes left and home at its own 30."""
    level = (10, 10)
    before, after = at(level, "home", 1, 10, 75), at(level, "home", 2, 5, 70)
    return [info(spread=0.0, **fields), play(1, "run", 4, 300, before, after, yards=5)]


def touchdown(**fields):
    """The next play of `late_game`, which raises a swing."""
    before, after = at((10, 10), "home", 2, 5, 70), at((17, 10), phase="kickoff")
    return play(2, "pass", 4, 260, before, after, yards=70, **fields)


def incompletion(**fields):
    """That play, as a review leaves it."""
    before, after = at((10, 10), "home", 2, 5, 70), at((10, 10), "home", 3, 5, 70)
    return play(2, "pass", 4, 260, before, after, yards=0, **fields)
