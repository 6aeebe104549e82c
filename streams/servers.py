"""Private Mosquitto and Redis servers on loopback, for the demo and the tests."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from models.errors import UserError

CONFIG = Path(__file__).parent / "config"
_START_WITHIN_S = 10


class ServerError(UserError):
    """A server did not start. The message ends with what it said."""


def find_program(*names: str) -> str | None:
    # Packages put the broker in sbin, which is beside a folder of the PATH but often not on it.
    folders = os.get_exec_path()
    path = os.pathsep.join([*folders, *(str(Path(folder).parent / "sbin") for folder in folders)])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def find_mosquitto() -> str | None:
    return find_program("mosquitto")


def find_redis() -> str | None:
    return find_program("redis-server", "valkey-server")


def missing_servers() -> list[str]:
    found = {"mosquitto": find_mosquitto(), "redis-server": find_redis()}
    return [name for name, program in found.items() if program is None]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Server:
    """A context manager that runs one program. It can be stopped and started again within."""

    def __init__(self, scheme: str, port: int, command: Sequence[str], log: Path) -> None:
        self.url = f"{scheme}://127.0.0.1:{port}"
        self.port = port
        self._command, self._log = command, log

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        deadline_s = time.monotonic() + _START_WITHIN_S
        while self.process.poll() is None and time.monotonic() < deadline_s:
            try:
                socket.create_connection(("127.0.0.1", self.port), timeout=1).close()
                return
            except OSError:
                time.sleep(0.02)
        self.stop()
        said = self._log.read_text(errors="replace")[-500:].strip()
        raise ServerError(f"{self._command[0]} did not start: {said}")

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(_START_WITHIN_S)
        except subprocess.TimeoutExpired:
            self.crash()

    def crash(self) -> None:
        self.process.kill()
        self.process.wait()


def mosquitto(folder: Path, settings: str | None = None) -> Server:
    """With the shipped settings, unless others are given."""
    port, config = free_port(), folder / "mosquitto.conf"
    lines = [
        (CONFIG / "mosquitto.conf").read_text() if settings is None else settings,
        f"persistence_location {folder}{os.sep}",
        # Started as root, it would otherwise switch to a user who cannot write to the folder.
        "user root" if hasattr(os, "geteuid") and os.geteuid() == 0 else "",
        f"listener {port} 127.0.0.1",
    ]
    config.write_text("\n".join(lines) + "\n")
    command = [find_mosquitto() or "mosquitto", "-c", str(config)]
    return Server("mqtt", port, command, folder / "mosquitto.log")


def redis(folder: Path, *options: str) -> Server:
    port = free_port()
    command = [find_redis() or "redis-server", str(CONFIG / "redis.conf"), *options]
    command += ["--bind", "127.0.0.1", "--port", str(port), "--dir", str(folder)]
    return Server("redis", port, command, folder / "redis.log")
