import pytest

from models.errors import UserError
from streams.backlog import FRAME_BACKLOG, Backlog, Delivery
from streams.bus import Message
from streams.mqtt_client import Broker


def test_only_the_oldest_live_frames_are_shed():
    def deliveries(kind, qos, count):
        return [Delivery(Message(f"gainline/{kind}/nfl/g", b"", n), n, qos) for n in range(count)]

    plays, replayed = deliveries("feed", 0, 10), deliveries("track", 1, 10)
    live, backlog = deliveries("track", 0, 10 * FRAME_BACKLOG), Backlog()
    for delivery in plays + replayed + live:
        backlog.add(delivery)
    assert FRAME_BACKLOG <= len(backlog) <= 1.4 * FRAME_BACKLOG
    assert list(backlog) == plays + replayed + live[20 - len(backlog) :]


def test_a_url_gives_its_credentials_and_never_shows_them():
    broker = Broker.from_url("mqtts://truck:p%40ss@127.0.0.1")
    assert broker._replace(tls=broker.tls.check_hostname) == (
        "127.0.0.1",
        8883,
        True,
        "truck",
        "p@ss",
    )
    assert "p@ss" not in f"{broker} {broker!r}"


@pytest.mark.parametrize("url", ["127.0.0.1:1883", "http://h:1", "mqtt://", "mqtt://u:secret@h:x"])
def test_a_malformed_url_is_refused_without_repeating_it(url):
    with pytest.raises(UserError, match=r"^an MQTT URL looks like [^@]*$"):
        Broker.from_url(url)
