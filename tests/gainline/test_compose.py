"""`docker-compose.yml`, checked by Compose and then run natively: no Docker engine is needed."""

import json
import os
import re
import shutil
import subprocess
import sys
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import paho.mqtt.publish
import pytest
import redis
import yaml
from paho.mqtt import MQTTException

from streams import servers
from tests.conftest import ROOT, unavailable
from tests.served import StoredGame, eventually


@pytest.fixture(scope="module")
def compose():
    for program in (["docker", "compose"], ["docker-compose"]):
        if (
            shutil.which(program[0])
            and not subprocess.run([*program, "version"], capture_output=True).returncode
        ):
            return lambda secrets: subprocess.run(
                [*program, "--env-file", secrets, "config"],
                cwd=ROOT,
                env=os.environ | {"SPEED": "max"},
                capture_output=True,
                text=True,
            )
    return unavailable("Docker Compose is not installed")


@pytest.fixture(scope="module")
def services(compose, tmp_path_factory):
    secrets = tmp_path_factory.mktemp("compose") / "secrets"
    subprocess.check_call([ROOT / "deploy" / "new-secrets", secrets])
    first = secrets.read_text()
    subprocess.check_call([ROOT / "deploy" / "new-secrets", secrets])
    assert (secrets.read_text(), secrets.stat().st_mode & 0o77) == (first, 0)
    return yaml.safe_load(compose(secrets).stdout.replace("$$", "$"))["services"]


def test_nothing_starts_without_secrets(compose):
    refused = compose(os.devnull)
    assert refused.returncode
    assert "run deploy/new-secrets" in refused.stderr


def test_ports_are_on_loopback_and_nothing_runs_as_root(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"] * 3
    assert {service["user"] for service in services.values()} == {"gainline", "mosquitto", "redis"}


def test_no_secret_goes_on_a_command_line(services):
    for service in services.values():
        commands = [*service["command"], *service["healthcheck"].get("test", [])]
        for line in "\n".join(commands).splitlines():
            # The shell's own echo starts no process.
            assert line.startswith("echo ") or not re.search(r"\$|[0-9a-f]{48}", line), line


class Natively:
    """The containers' paths go under one folder, and their addresses on loopback."""

    def __init__(self, services, folder):
        self._services, self._folder = services, folder
        self.ports = {name: servers.free_port() for name in services}
        for name in ("tmp", "bin"):
            (folder / name).mkdir()
        programs = {"mosquitto": servers.find_mosquitto(), "redis-server": servers.find_redis()}
        programs |= {"python": sys.executable, "gainline": f"{sys.executable} -m gainline"}
        for name, program in programs.items():
            script = folder / "bin" / name
            script.write_text(f'#!/bin/sh\nexec {program} "$@"\n')
            script.chmod(0o755)
        self._path = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
        for volume in (each for one in services.values() for each in one.get("volumes", [])):
            target = Path(self._native(volume["target"], "mosquitto"))
            (target.parent if volume["type"] == "bind" else target).mkdir(
                parents=True, exist_ok=True
            )
            if volume["type"] == "bind":
                target.write_text(self._native(Path(volume["source"]).read_text(), "mosquitto"))

    def start(self, name):
        service = self._services[name]
        entrypoint = ["gainline"] if "build" in service else []
        return self._process(name, [*entrypoint, *service["command"]])

    def is_healthy(self, name):
        kind, *command = self._services[name]["healthcheck"]["test"]
        command = ["sh", "-c", *command] if kind == "CMD-SHELL" else command
        return self._process(name, command, stderr=subprocess.DEVNULL).wait() == 0

    def environment(self, name):
        return {k: self._native(v, name) for k, v in self._services[name]["environment"].items()}

    def _process(self, name, command, **options):
        environment = os.environ | self.environment(name) | {"PATH": self._path}
        command = [self._native(part, name) for part in command]
        return subprocess.Popen(command, env=environment, **options)

    def _native(self, text, name):
        as_root = "\nuser root" if os.geteuid() == 0 else ""
        ports = {
            "1883": self.ports["mosquitto"],
            "6379": self.ports["redis"],
            "8080": self.ports[name],
        }
        text = re.sub(
            r"@(mosquitto|redis):|0\.0\.0\.0",
            lambda m: "@127.0.0.1:" if m[1] else "127.0.0.1",
            text,
        )
        text = text.replace("listener 1883", f"listener 1883 127.0.0.1{as_root}")
        text = re.sub(r"\b(1883|6379|8080)\b", lambda match: str(ports[match[1]]), text)
        return re.sub(r"(^|[ =])/(?=\w)", lambda match: f"{match[1]}{self._folder}/", text)


def test_its_commands_and_settings_play_the_sample_games_behind_passwords(
    services, servers_installed, tmp_path
):
    if not shutil.which("mosquitto_pub"):
        unavailable("mosquitto_pub is not installed (`make servers` installs it)")
    native = Natively(services, tmp_path)
    with ExitStack() as stack:
        for names in (("mosquitto", "redis"), ("worker", "worker-2", "gateway")):
            for name in names:
                stack.callback(stack.enter_context(native.start(name)).terminate)
            for name in names:
                eventually(lambda name=name: native.is_healthy(name), within_s=60, every_s=0.5)
        assert native.start("samples").wait(120) == 0
        settings = native.environment("gateway")
        game = StoredGame(settings["GAINLINE_REDIS"], "2018111900")
        assert game.is_final()
        assert game.client.config_get("appendonly") == {"appendonly": "yes"}

        page = f"http://127.0.0.1:{native.ports['gateway']}/api/games/nfl/2018111900"
        token = {"Authorization": f"Bearer {settings['GAINLINE_VIEWER_TOKEN']}"}
        request = urllib.request.Request(page, headers=token)
        eventually(
            lambda: json.load(urllib.request.urlopen(request))["state"] == game.latest()["state"]
        )
        with pytest.raises(OSError, match="401"):
            urllib.request.urlopen(page)
        with pytest.raises(redis.AuthenticationError):
            redis.Redis("127.0.0.1", native.ports["redis"]).ping()
        with pytest.raises(MQTTException, match=r"(?i)not authori"):
            paho.mqtt.publish.single("a", hostname="127.0.0.1", port=native.ports["mosquitto"])
    assert (tmp_path / "mosquitto" / "data" / "mosquitto.db").exists()
