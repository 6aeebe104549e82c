import io
import threading
import time
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import pytest

from replay import releases
from replay.files import InputError
from replay.releases import Releases

OPENER, SUPER_BOWL = "2024_01_BAL_KC", "2024_22_KC_PHI"


def season(finished, unfinished=()):
    run = {"play_id": 1, "posteam": "KC", "play_type": "run", "down": 1, "ydstogo": 10}
    run |= {"qtr": 4, "quarter_seconds_remaining": 5, "yardline_100": 50}
    run |= {"posteam_score": 3, "defteam_score": 0}
    end = {"play_id": 2, "desc": "END GAME", "home_score": 3, "away_score": 0}
    rows = [(game, run) for game in (*finished, *unfinished)] + [(game, end) for game in finished]
    teams = {"home_team": "KC", "away_team": "BAL"}
    frame = pl.DataFrame([{"game_id": game} | teams | row for game, row in rows])
    frame.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        if self.path == "/pbp/play_by_play_2024.parquet":
            site.request_count += 1
            self.send_response(302)
            self.send_header("Location", "/asset")
            self.end_headers()
            return
        self.send_response(site.status if self.path == "/asset" else 404)
        self.send_header("Content-Length", len(site.body) + site.missing_bytes)
        self.end_headers()
        self.wfile.write(site.body)
        time.sleep(site.stall_s)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("GAINLINE_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(body=season([OPENER]), status=200, missing_bytes=0, stall_s=0)
        vars(server).update(request_count=0, url=f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def fetch(site, name, report=pytest.fail, **options):
    [path], games_of = Releases(report, site.url, **options).resolve([Path(f"nfl:{name}")])
    return path, games_of.get(path)


def test_a_finished_game_is_downloaded_once(site):
    counts = []
    path, games = fetch(site, OPENER.lower(), progress=lambda *_: nullcontext(counts.append))
    assert (path.read_bytes(), games, sum(counts)) == (site.body, {OPENER}, len(site.body))
    fetch(site, OPENER)
    assert site.request_count == 1
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", [SUPER_BOWL, "2024"])
@pytest.mark.parametrize("unfinished", [[], [SUPER_BOWL]])
def test_a_copy_that_lacks_the_end_is_refreshed(site, name, unfinished):
    site.body = season([OPENER], unfinished)
    fetch(site, OPENER)
    site.body = season([OPENER, SUPER_BOWL])
    assert fetch(site, name)[0].read_bytes() == site.body
    fetch(site, name)
    assert site.request_count == 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 500}, "HTTP 500"),
        ({"status": 404}, "no such season"),
        ({"body": b"<html>Sign in</html>"}, "not the play-by-play"),
        ({"body": season(["2023_01_DET_KC"])}, "not the play-by-play"),
        ({"missing_bytes": 9}, "broke off"),
        ({"missing_bytes": 1 << 30}, "limit of 256 MiB"),
        ({"missing_bytes": 9, "stall_s": 1.5}, "timed out"),
    ],
)
def test_a_failed_download_leaves_the_cache_as_it_was(site, monkeypatch, fault, cause):
    path, held = fetch(site, OPENER)[0], site.body
    vars(site).update(fault)
    if site.stall_s:
        monkeypatch.setattr(releases, "SILENCE_LIMIT_S", 0.3)
    problems = []
    assert fetch(site, "2024", problems.append)[0].read_bytes() == held
    assert cause in problems[0]
    with pytest.raises(InputError, match=f"{cause}.*the cached copy has no {SUPER_BOWL}"):
        fetch(site, SUPER_BOWL)
    path.unlink()
    with pytest.raises(InputError, match="the cache has no copy"):
        fetch(site, OPENER)
    assert list(path.parent.iterdir()) == []


def test_a_damaged_copy_is_replaced(site):
    fetch(site, OPENER)[0].write_bytes(site.body[:100])
    assert fetch(site, OPENER)[0].read_bytes() == site.body


@pytest.mark.parametrize(
    ("name", "cause"),
    [("2024_01_KC_BAL", f"nearest ids: {OPENER}"), ("1998", "begins in"), ("../x", "not a season")],
)
def test_a_wrong_name_is_explained(site, name, cause):
    with pytest.raises(InputError, match=cause):
        fetch(site, name)
