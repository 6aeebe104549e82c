"""`docker-compose.yml`, checked by Compose and then run natively: no Docker engine is needed."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from streams import servers
from tests.conftest import ROOT, unavailable
from tests.served import StoredGame, eventually, gainline, running


@pytest.fixture(scope="module")
def services():
    for program in (["docker", "compose"], ["docker-compose"]):
        if (
            shutil.which(program[0])
            and not subprocess.run([*program, "version"], capture_output=True).returncode
        ):
            environment = os.environ | {"SPEED": "max"}
            config = subprocess.check_output([*program, "config"], cwd=ROOT, env=environment)
            return yaml.safe_load(config)["services"]
    return unavailable("Docker Compose is not installed")


def test_ports_are_published_on_loopback_only(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"] * 2


def test_its_commands_and_server_settings_play_the_sample_games(
    services, servers_installed, tmp_path
):
    mqtt_port, redis_port = servers.free_port(), servers.free_port()
    as_root = "\nuser root" if os.geteuid() == 0 else ""

    def native(text):
        """The containers' paths go under one folder, and their addresses on loopback."""
        text = re.sub(r"(^|[ =])/(?=\w)", lambda match: f"{match[1]}{tmp_path}/", text)
        text = text.replace("listener 1883", f"listener {mqtt_port} 127.0.0.1{as_root}")
        text = text.replace("mosquitto:1883", f"127.0.0.1:{mqtt_port}")
        return text.replace("redis:6379", f"127.0.0.1:{redis_port}")

    (tmp_path / "tmp").mkdir()
    for volume in (each for service in services.values() for each in service.get("volumes", [])):
        target = Path(native(volume["target"]))
        if volume["type"] == "bind":
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(native(Path(volume["source"]).read_text()))
        else:
            target.mkdir(parents=True)
    command = {name: list(map(native, service["command"])) for name, service in services.items()}
    broker = [servers.find_mosquitto(), *command["mosquitto"][1:]]
    store = [
        servers.find_redis(),
        *command["redis"][1:],
        "--bind",
        "127.0.0.1",
        "--port",
        str(redis_port),
    ]
    health_check = list(map(native, services["worker"]["healthcheck"]["test"][1:]))
    with (
        servers.Server("mqtt", mqtt_port, broker, tmp_path / "broker.log"),
        servers.Server("redis", redis_port, store, tmp_path / "store.log") as redis_server,
        running(*command["worker"]),
    ):
        eventually(lambda: subprocess.run(health_check).returncode == 0)
        gainline(*command["samples"])
        game = StoredGame(redis_server.url, "2018111900")
        assert game.is_final()
        assert game.client.config_get("appendonly") == {"appendonly": "yes"}
    assert (tmp_path / "mosquitto" / "data" / "mosquitto.db").exists()
