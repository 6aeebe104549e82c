"""Who may connect, see and operate. `--public-url` opens the gateway while it stays on loopback."""

import json
import os
import stat

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from gainline.web.access import Role, access_for, tokens_path
from gainline.web.app import application
from models.errors import UserError
from tests.gateway import gateway, late_game
from tests.served import gainline

PUBLIC = "http://truck.example:8080"


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    with gateway("--journal", tmp_path_factory.mktemp("private") / "games") as running:
        yield running


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("opened")
    env = os.environ | {"XDG_STATE_HOME": str(folder)}
    with gateway("--journal", folder / "games", "--public-url", PUBLIC, env=env) as running:
        running.tokens_file = folder / "gainline" / "tokens.json"
        running.tokens = json.loads(running.tokens_file.read_text())
        yield running


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def routes():
    for route in application(None, None)._app.routes:
        path = route.path.format(league="nfl", game="1", ending="json", name="main")
        for method in sorted(getattr(route, "methods", None) or ["GET"]):
            yield method, path


def test_it_listens_on_loopback_alone(private):
    assert private.first_line.split()[-1] == f"{private.url}/"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.7", "truck"])
def test_any_other_address_makes_tokens_mandatory(host):
    access = access_for(host, None)
    assert access.role([]) is access.role(["", "é"]) is Role.NOBODY
    assert access.tokens == access_for(host, None).tokens
    assert stat.S_IMODE(tokens_path().stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("operator", "viewer"), [("short", "v" * 16), ("o" * 16, ""), ("s" * 16,) * 2]
)
def test_weak_tokens_are_refused(monkeypatch, operator, viewer):
    monkeypatch.setenv("GAINLINE_OPERATOR_TOKEN", operator)
    monkeypatch.setenv("GAINLINE_VIEWER_TOKEN", viewer)
    with pytest.raises(UserError, match=r"(?i)token"):
        access_for("0.0.0.0", None)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "elsewhere.example"}, 421),
        ({"Host": "127.0.0.1.elsewhere.example"}, 421),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}, 403),
    ],
)
def test_other_sites_can_neither_read_nor_drive_it(private, headers, status):
    for method, path in routes():
        assert private.call(method, path, {}, headers).status == status, path


def test_a_form_cannot_drive_it_and_another_site_cannot_follow_a_game(private):
    plain = {"Content-Type": "text/plain"}
    assert private.call("POST", "/api/games/nfl/1/events", late_game()[0], plain).status == 415
    address = f"ws://127.0.0.1:{private.port}/api/games/nfl/1/live"
    with pytest.raises(InvalidStatus, match="403"):
        connect(address, origin="http://elsewhere.example", proxy=None)


def test_with_no_token_there_is_only_the_health_check(opened):
    answered = {path for method, path in routes() if opened.call(method, path, {}).status != 401}
    assert answered == {"/healthz"}
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{opened.port}/api/games/nfl/1/live", proxy=None)


def test_a_viewer_can_change_nothing_but_its_acknowledgements(opened):
    viewer = bearer(opened.tokens["viewer"])
    for method, path in routes():
        is_operators = "desk" in path or path.endswith(("operator", "events", "audience"))
        assert is_operators or method in ("GET", "HEAD") or path.endswith("acknowledgements")
        assert (opened.call(method, path, {}, viewer).status == 403) == is_operators, path


def test_the_qr_codes_link_pairs_a_tablet_as_a_viewer_and_no_token_is_logged(opened):
    pairing = opened.get("/api/desk/pairing", **bearer(opened.tokens["operator"])).json
    assert pairing["link"] == f"{PUBLIC}/tablet?token={opened.tokens['viewer']}"
    assert pairing["qr_code"].startswith("data:image/svg+xml")
    reply = opened.get(pairing["link"].removeprefix(PUBLIC), Host="truck.example:8080")
    assert (reply.status, reply.headers["location"]) == (303, "/tablet")
    assert "HttpOnly" in reply.headers["set-cookie"]
    cookie = reply.headers["set-cookie"].partition(";")[0]
    said = opened.first_line + opened.stop(gently=True)
    assert not any(opened.tokens[role] in said for role in ("operator", "viewer"))
    opened.start()
    assert opened.get("/tablet", Cookie=cookie).status == 200
    assert opened.get("/operator", Cookie=cookie).status == 403


def test_a_mistake_in_the_options_is_named(private, tmp_path):
    for options, cause in [
        (("--port", private.port), f"port {private.port}"),
        (("--graphics-file", tmp_path / "row.txt"), ".json"),
        (("--public-url", "truck"), "--public-url"),
    ]:
        done = gainline("serve", "--journal", tmp_path / "games", *options, check=False)
        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
