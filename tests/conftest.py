import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from models.bundle import load_models
from streams import servers
from streams.redis_store import RedisStore
from tests.served import cluster_is_up, eventually

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and parallel workers must collect the very same ids."""
    return argname if isinstance(val, bytes) else None


def unavailable(reason):
    """Under CI nothing may be skipped for want of a server or of data."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(autouse=True, scope="session")
def own_folders(tmp_path_factory):
    """Nothing that a command keeps for its user lands outside the test's folders."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("GAINLINE_CACHE", "XDG_STATE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("kept")))
        yield


@pytest.fixture(scope="session")
def data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        unavailable("the real games are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def models():
    return load_models()


@pytest.fixture(scope="session")
def season_2017(data):
    return data / "nfl" / "pbp" / "pbp_2017.parquet"


@pytest.fixture(scope="session")
def opener_tracking(data):
    return data / "punts" / "bdb2019" / "tracking_gameId_2017090700.csv.gz"


@pytest.fixture(scope="session")
def servers_installed():
    if missing := servers.missing_servers():
        unavailable(f"not installed: {', '.join(missing)} (`make servers` installs them)")


@pytest.fixture
def mosquitto(servers_installed, tmp_path):
    with servers.mosquitto(tmp_path) as server:
        yield server


@pytest.fixture
def redis_server(servers_installed, tmp_path):
    with servers.redis(tmp_path) as server:
        yield server


@pytest.fixture
def cluster(servers_installed, tmp_path):
    with ExitStack() as stack:
        nodes = []
        for name in "abc":
            (tmp_path / name).mkdir()
            options = ("--cluster-enabled", "yes", "--cluster-port", str(servers.free_port()))
            nodes.append(stack.enter_context(servers.redis(tmp_path / name, *options)))
        addresses = [f"127.0.0.1:{node.port}" for node in nodes]
        cli = servers.find_program("redis-cli", "valkey-cli")
        subprocess.check_output([cli, "--cluster", "create", *addresses, "--cluster-yes"])
        for node in nodes:
            eventually(lambda node=node: cluster_is_up(node))
        yield nodes


@pytest.fixture
async def store(redis_server):
    store = RedisStore(redis_server.url)
    yield store
    await store.close()
