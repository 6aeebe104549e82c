"""Runs the gateway on a port, inside the caller's event loop."""

import asyncio
import errno
import os
import socket
import ssl
import sys
import webbrowser
from argparse import Namespace
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from yarl import URL

from gainline.options.site import USUAL_PORT
from gainline.web.access import access_for, is_loopback, tokens_path
from gainline.web.app import application
from gainline.web.gateway import Gateway
from gainline.web.graphics_files import graphics_files, keep_written
from gainline.web.viewer_routes import MAX_PAGES
from models.errors import UserError
from streams.tasks import in_background

_SHUTDOWN_WITHIN_S = 1
_PING_S = 10


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command's own loop handles them."""
        yield


class Site:
    """Takes the port and checks the options at once, so that a mistake shows before any game."""

    def __init__(self, options: Namespace) -> None:
        self._options = options
        self._files = graphics_files(options.graphics_file)
        self._access = access_for(options.host, _public_url(options.public_url))
        if bool(options.tls_cert) != bool(options.tls_key):
            raise UserError("name both --tls-cert and --tls-key")
        self._socket = _listen(options.host, options.port)
        host, port = self._socket.getsockname()[:2]
        self.url = URL.build(
            scheme="https" if options.tls_cert else "http",
            host="localhost" if host in ("0.0.0.0", "::") else host,
            port=port,
            path="/",
        )

    def close(self) -> None:
        self._socket.close()

    def notice(self) -> str:
        """A token is shown on a terminal alone, never in what may be a log."""
        tokens = self._access.tokens
        if tokens is None:
            return f"Pages: {self.url}"
        if sys.stdout.isatty():
            link = (self.url / "operator").with_query(token=tokens.operator)
            return f"Pages: {self.url}\nThe operator's link, to pair tablets from: {link}"
        given = "GAINLINE_OPERATOR_TOKEN" in os.environ
        return f"Pages: {self.url} (tokens: {'as given' if given else tokens_path()})"

    def open_in_browser(self) -> None:
        # With no screen, a browser for the terminal would take this one over.
        has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
        if sys.stdout.isatty() and has_screen and is_loopback(self.url.host or ""):
            tokens = self._access.tokens
            link = self.url.with_query(token=tokens.operator) if tokens else self.url
            asyncio.get_running_loop().run_in_executor(None, webbrowser.open, str(link))

    @asynccontextmanager
    async def serving(self, gateway: Gateway) -> AsyncIterator[None]:
        server = _Server(self._config(gateway))
        writers = (keep_written(gateway, file) for file in self._files)
        async with in_background(gateway.run(), *writers):
            serving = asyncio.create_task(server.serve([self._socket]))
            try:
                yield
            finally:
                server.should_exit = True
                await serving

    def _config(self, gateway: Gateway) -> uvicorn.Config:
        config = uvicorn.Config(
            application(gateway, self._access),
            lifespan="off",
            # An address may hold a token, so none is logged.
            access_log=False,
            log_config=None,
            log_level="error",
            proxy_headers=False,
            server_header=False,
            limit_concurrency=2 * MAX_PAGES,
            timeout_graceful_shutdown=_SHUTDOWN_WITHIN_S,
            ws_max_size=1024,
            ws_ping_interval=_PING_S,
            ws_ping_timeout=2 * _PING_S,
            # Compression is done for each page, which would undo the sharing of one message.
            ws_per_message_deflate=False,
            ssl_certfile=self._options.tls_cert,
            ssl_keyfile=self._options.tls_key,
        )
        try:
            config.load()
        except (OSError, ssl.SSLError) as error:
            raise UserError(f"cannot use --tls-cert and --tls-key: {error}") from error
        return config


def _public_url(text: str | None) -> URL | None:
    if text is None:
        return None
    try:
        url = URL(text)
        if url.scheme in ("http", "https") and url.path == "/":
            return url.origin()
    except ValueError:
        pass
    raise UserError("--public-url looks like http://gainline.example:8080, with no path")


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        wanted = USUAL_PORT if port is None else port
        return socket.create_server((host, wanted), family=family, backlog=MAX_PAGES)
    except (OSError, OverflowError) as error:
        if port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return _listen(host, 0)
        raise UserError(f"cannot listen on {host}, port {wanted}: {error}") from error
