"""Real servers, two workers and whatever else a round starts, each behind links of its own."""

import asyncio
import json
import subprocess
import time
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import aiohttp
import redis.asyncio
from redis.exceptions import RedisError

from streams import servers
from tests.harness.link import Link
from tests.served import GAINLINE

PATIENCE_S = 90


async def until(condition, what):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (result := await condition()):
        assert time.monotonic() < deadline_s, f"it never happened: {what}"
        await asyncio.sleep(0.05)
    return result


class Program:
    def __init__(self, log, *arguments, mqtt=None, redis=None, port=None):
        self.log, self.mqtt, self.redis, self.port = log, mqtt, redis, port
        options = {"--mqtt": mqtt and mqtt.url, "--redis": redis and redis.url, "--port": port}
        self._command = [*GAINLINE, *arguments, *(f"{k}={v}" for k, v in options.items() if v)]
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log)

    def kill(self):
        self.process.kill()
        self.process.wait()

    async def get(self, path):
        """None unless it answers that all is well."""
        assert self.process.poll() is None, f"it died: {self.log.read_text()[-2000:]}"
        with suppress(aiohttp.ClientError, TimeoutError):
            async with aiohttp.request("GET", f"http://127.0.0.1:{self.port}{path}") as response:
                return await response.json(content_type=None) if response.ok else None
        return None


class Rig:
    def __init__(self, stack, folder, lossy):
        self._stack, self.folder, self.programs = stack, folder, []
        settings = "allow_anonymous true" if lossy else None
        self.mosquitto = stack.enter_context(servers.mosquitto(folder, settings))
        self.redis_server = stack.enter_context(servers.redis(folder))
        self.client = redis.asyncio.Redis.from_url(self.redis_server.url)
        stack.push_async_callback(self.client.aclose)
        self.workers, self.gateway = [], None
        # What a subscriber to the channels has been told, by game.
        self.heard = {}

    async def start(self, name, *arguments, mqtt=False, redis=False, port=False):
        enter = self._stack.enter_async_context
        program = Program(
            self.folder / f"{name}.log",
            *arguments,
            mqtt=mqtt and await enter(Link(self.mosquitto)),
            redis=redis and await enter(Link(self.redis_server)),
            port=port and servers.free_port(),
        )
        self._stack.callback(program.kill)
        self.programs.append(program)
        return program

    async def steady(self):
        """Waits until one worker is at work and the other stands by, and returns them so."""

        async def both():
            reports = [await worker.get("/healthz") for worker in self.workers]
            roles = {each["role"]: w for each, w in zip(reports, self.workers, strict=True) if each}
            return len(roles) == 2 and (roles["active"], roles["standby"])

        return await until(both, "one healthy worker and one standby")

    async def stream(self, game):
        entries = await self.client.xrange(f"gainline:{{nfl:{game}}}:updates")
        return [json.loads(fields[b"json"]) for _, fields in entries]

    async def latest(self, game):
        values = await self.client.hvals(f"gainline:{{nfl:{game}}}:latest")
        return {update["signal"]: update for update in map(json.loads, values)}

    async def check_seq(self, game):
        """Guarantee 3. A subscriber misses what is published while it is cut off."""
        heard, stream = list(self.heard.get(game, ())), await self.stream(game)
        assert [update["seq"] for update in stream] == list(range(1, len(stream) + 1)), game
        seqs = [update["seq"] for update in heard]
        assert seqs, f"nothing of {game} was published"
        assert seqs == sorted(set(seqs)), f"a channel of {game} repeated a seq"
        assert heard == [stream[seq - 1] for seq in seqs], f"{game} was stored as it was not told"

    async def check_all_was_heard(self, game):
        async def is_all():
            return self.heard[game] == await self.stream(game)

        await until(is_all, f"the channels carry all of {game}")

    async def check_gateway(self, game):
        async def agrees():
            shown = await self.gateway.get(f"/api/games/nfl/{game}") or {}
            stored = await self.latest(game)
            return all(shown.get(signal) == stored[signal] for signal in stored.keys() - {"alert"})

        if self.gateway:
            await until(agrees, f"the gateway shows the present of {game}")

    async def listen(self):
        while True:
            with suppress(RedisError):
                async with self.client.pubsub(ignore_subscribe_messages=True) as channels:
                    await channels.psubscribe("gainline:*")
                    async for message in channels.listen():
                        update = json.loads(message["data"])
                        self.heard.setdefault(update["game"], []).append(update)
            await asyncio.sleep(0.05)


async def kill_gateway(turn, *workers):
    gateway = turn.rig.gateway
    await until(lambda: gateway.get("/healthz"), "the gateway is up")
    await turn.play_on()
    gateway.kill()
    await turn.play_on()
    gateway.start()


@asynccontextmanager
async def rigged(folder, lossy, faults):
    """`lossy` leaves Mosquitto on its own defaults."""
    async with AsyncExitStack() as stack:
        rig = Rig(stack, folder, lossy)
        stack.callback(asyncio.create_task(rig.listen()).cancel)
        for name in ("worker-a", "worker-b"):
            rig.workers.append(await rig.start(name, "run", mqtt=True, redis=True, port=True))
        if kill_gateway in faults:
            rig.gateway = await rig.start("gateway", "serve", redis=True, port=True)
        await rig.steady()
        yield rig
        for program in rig.programs:
            assert "Traceback" not in program.log.read_text(), program.log.read_text()[-3000:]
