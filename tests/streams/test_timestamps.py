import time

import pytest

from streams.timestamps import unix_time_s


@pytest.fixture
def in_sydney(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "AEST-10")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    "stamp", ["2025-09-07T17:00Z", "2025-09-07T13:00:00.000-04:00", "2025-09-07 17:00:00"]
)
def test_a_time_is_the_same_on_every_machine(in_sydney, stamp):
    assert unix_time_s(stamp) == 1_757_264_400


@pytest.mark.parametrize("stamp", [None, "", "17:00:00", "2025-13-07T17:00Z"])
def test_what_is_no_time_is_unknown(stamp):
    assert unix_time_s(stamp) is None
