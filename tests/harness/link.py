"""A TCP connection's path, which can be cut or stalled. Loopback at both ends."""

import asyncio
from contextlib import suppress


class Link:
    def __init__(self, server):
        self._server = server
        self._writers, self._tasks = set(), set()
        self.requests, self.replies = asyncio.Event(), asyncio.Event()
        self.resume()

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._join, "127.0.0.1", 0)
        port = self._listener.sockets[0].getsockname()[1]
        self.url = self._server.url.replace(f":{self._server.port}", f":{port}")
        return self

    async def __aexit__(self, *_):
        self._listener.close()
        self.cut()
        self.resume()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def cut(self):
        """What is on its way is lost."""
        for writer in self._writers:
            writer.transport.abort()

    def stall(self):
        """What is on its way waits, and still arrives after its sender has given up."""
        self.requests.clear()
        self.replies.clear()

    def resume(self):
        self.requests.set()
        self.replies.set()

    async def _join(self, client_reader, client):
        self._tasks.add(asyncio.current_task())
        ends = {client}
        with suppress(OSError):
            server_reader, server = await asyncio.open_connection("127.0.0.1", self._server.port)
            ends.add(server)
            self._writers |= ends
            await asyncio.gather(
                _carry(client_reader, server, self.requests),
                _carry(server_reader, client, self.replies),
            )
        client.close()
        self._writers -= ends
        self._tasks.discard(asyncio.current_task())


async def _carry(reader, writer, is_open):
    with suppress(OSError):
        while (data := await reader.read(1 << 16)) and await is_open.wait():
            if writer.is_closing():
                break
            writer.write(data)
            await writer.drain()
    await is_open.wait()
    writer.close()
