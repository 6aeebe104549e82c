"""TLS and passwords on both servers, through `run` and `doctor` as an operator uses them."""

import json
import os
import re
import subprocess
import urllib.error
import urllib.request

import pytest
import redis

from gainline.cli import main
from models.errors import UserError
from streams import servers
from streams.doctor.broker import check_broker
from streams.doctor.store import check_store
from streams.mqtt_client import Broker
from streams.redis_client import connect
from tests.served import GAINLINE, eventually, gainline, json_lines

PASSWORD, IN_URL = "s3cret/word", "s3cret%2Fword"


@pytest.fixture
def locked(servers_installed, tmp_path):
    """Both servers ask for a client certificate as well as a password."""
    cert, key, passwords = (str(tmp_path / name) for name in ("cert.pem", "key.pem", "passwords"))
    subprocess.run(
        f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
        f" -addext subjectAltName=IP:127.0.0.1 -keyout {key} -out {cert}".split(),
        check=True,
        capture_output=True,
    )
    subprocess.check_call(["mosquitto_passwd", "-b", "-c", passwords, "truck", PASSWORD])
    settings = (servers.CONFIG / "mosquitto.conf").read_text()
    mosquitto = servers.mosquitto(tmp_path, f"{settings}allow_anonymous false")
    with (tmp_path / "mosquitto.conf").open("a") as config:
        config.write(f"cafile {cert}\ncertfile {cert}\nkeyfile {key}\nrequire_certificate true\n")
        config.write(f"password_file {passwords}\n")
    tls_port = servers.free_port()
    store = servers.redis(
        tmp_path,
        *("--tls-port", str(tls_port), "--tls-ca-cert-file", cert),
        *("--tls-cert-file", cert, "--tls-key-file", key, "--user", "default", "off"),
        *("--user", "truck", "on", f">{PASSWORD}", "~gainline:*", "&gainline:*"),
        *("+@all", "-@dangerous", "+info"),
    )
    files = f"?ssl_ca_certs={cert}&ssl_certfile={cert}&ssl_keyfile={key}"
    with mosquitto, store:
        yield (
            {
                "GAINLINE_MQTT": f"mqtts://truck:{IN_URL}@127.0.0.1:{mosquitto.port}{files}",
                "GAINLINE_REDIS": f"rediss://truck:{IN_URL}@127.0.0.1:{tls_port}{files}",
            },
            mosquitto,
        )


def get(port, path):
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}{path}") as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return None, ""


def test_a_game_goes_through_and_the_worker_reports_on_itself_with_no_secret(locked, tmp_path):
    (urls, mosquitto), port, log = locked, servers.free_port(), tmp_path / "log"
    environment = os.environ | urls | {"GAINLINE_LOG": "json"}
    command = [*GAINLINE, "run", "--port", str(port), "--only", "nfl"]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, env=environment, stderr=errors) as worker,
    ):
        try:
            eventually(lambda: '"ok": true, "role": "active"' in get(port, "/healthz")[1])
            replay = ("replay", "samples", "--game", "2017020500", "--speed", "max")
            gainline(*replay, "--mqtt", urls["GAINLINE_MQTT"])
            doctor = gainline("doctor", "--json", env=environment).stdout
            metrics = get(port, "/metrics")[1]
            mosquitto.stop()
            eventually(lambda: get(port, "/healthz")[0] == 503)
            health = get(port, "/healthz")[1]
            eventually(lambda: "unavailable" in log.read_text())
        finally:
            worker.terminate()
    assert worker.returncode == 0
    updates = redis.Redis.from_url(urls["GAINLINE_REDIS"]).xlen("gainline:{nfl:2017020500}:updates")
    assert updates > 1000
    assert f"gainline_updates_total {updates}.0" in metrics
    assert 'gainline_games{state="finished"} 1.0' in metrics
    assert "MQTT broker" in json.loads(health)["trouble"]
    warnings = {each["check"] for each in json.loads(doctor) if each["level"] != "ok"}
    assert warnings == {"standby", "leagues", "feeds"}
    assert {"time", "level", "logger", "message"} == set(json_lines(log.read_text())[0])
    assert "s3cret" not in log.read_text() + doctor + metrics + health


@pytest.mark.parametrize(
    ("right", "wrong", "mend"),
    [
        (IN_URL, "s3cret-wrong", "password"),
        (r"\?.*", "", "ssl_ca_certs"),
        ("@127.0.0.1", "@localhost", "host name on the certificate"),
    ],
)
async def test_doctor_names_the_mend_for_a_wrong_password_or_certificate(
    locked, right, wrong, mend
):
    mqtt, store = (re.sub(right, wrong, url) for url in locked[0].values())
    for [finding] in (await check_broker(Broker.from_url(mqtt)), await check_store(store)):
        assert (finding.level, mend in finding.mend) == ("fail", True), finding
        assert "s3cret" not in str(finding)


def test_doctor_fails_servers_on_their_own_defaults(servers_installed, tmp_path):
    lossy = ("--appendonly", "no", "--maxmemory", "9mb", "--maxmemory-policy", "allkeys-lru")
    with (
        servers.mosquitto(tmp_path, "allow_anonymous true") as mosquitto,
        servers.redis(tmp_path, *lossy) as store,
    ):
        done = gainline("doctor", "--mqtt", mosquitto.url, "--redis", store.url, check=False)
    assert done.returncode == 1
    assert "kept 1,000 of 1,200" in done.stdout
    for mend in ("max_queued_messages 0", "appendonly yes", "noeviction", "start `gainline run`"):
        assert mend in done.stdout


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("mqtt://127.0.0.1:1/s3cret@127.0.0.1:1", "%2F"),
        ("redis://127.0.0.1:1#s3cret@127.0.0.1:1", "%23"),
        ("redis://:s3cret@127.0.0.1:1?colour=red", "looks like"),
        ("mqtt://u:s3cret@127.0.0.1:1?ssl_ca_certs=ca.pem", "no TLS"),
        ("rediss://:s3cret@127.0.0.1:1?ssl_ca_certs=missing.pem", "missing.pem"),
    ],
)
async def test_a_mistaken_url_is_refused_and_not_repeated(url, reason):
    with pytest.raises(UserError, match=reason) as refused:
        Broker.from_url(url) if url.startswith("mqtt") else await connect(url)
    assert "s3cret" not in str(refused.value)


def test_a_mistyped_option_does_not_show_its_url(capsys):
    with pytest.raises(SystemExit):
        main(["run", "--redsi", "redis://:s3cret@127.0.0.1:1"])
    assert "--redsi redis://***@127.0.0.1:1" in capsys.readouterr().err
