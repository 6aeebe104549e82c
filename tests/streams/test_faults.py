"""A short run of the fault harness and of the fuzzer. `benchmarks/faults.py` is the long one."""

import subprocess
import sys

from tests.conftest import ROOT
from tests.espn_server import load
from tests.harness import feed_round as feed
from tests.harness import worker_round as work


async def test_a_workers_faults_leave_the_very_same_stream(
    servers_installed, season_2017, tmp_path
):
    faults = [
        *(work.kill_before_commit, work.pause_worker, work.fill_redis),
        *(work.lose_commit_reply, work.cut_worker_from_broker, work.stall_worker_from_redis),
    ]
    games = ["2017_01_KC_NE", "2017_01_NYJ_BUF"]
    done = await work.worker_round(tmp_path, season_2017, games, faults, seed=1, lossy=True)
    assert sum(gap_s is not None for _, gap_s in done) == 3


async def test_what_a_bridge_or_a_server_loses_heals(servers_installed, data, tmp_path):
    faults = [feed.kill_gateway, feed.kill_bridge, feed.crash_redis, feed.crash_broker]
    summary = load(data / "nfl/espn/summary/401772510.json.gz")
    assert len(await feed.feed_round(tmp_path, [summary], faults, seed=1, lossy=True)) == 4


def test_damaged_documents_are_refused_or_read_within_the_caps(data):
    command = [sys.executable, "-m", "tests.harness.fuzz", data, "25"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("of 25 accepted") >= 13
    assert " 0 of 25" not in done.stdout
