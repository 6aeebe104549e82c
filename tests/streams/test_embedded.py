import pytest

from engine.wire import encode, topic_for
from streams.bus import Message
from streams.embedded import EmbeddedStore, JournalError
from streams.worker import Worker
from tests.games import KEY, Subscriber, super_bowl


async def journal_of(path, models, events):
    store = EmbeddedStore(path)
    worker = Worker(models, store)
    for event in events:
        await worker.process([Message(topic_for(KEY, event), encode(event))])
    await store.close()
    return store.games[KEY].seq


async def test_a_line_cut_off_by_a_crash_is_dropped(tmp_path, models):
    path, events = tmp_path / "journal", super_bowl().events()[:10]
    seq = await journal_of(path, models, events)
    path.write_bytes(path.read_bytes()[:-100])
    assert await journal_of(path, models, []) == len(Subscriber(models, events[:-1]).stream)
    assert await journal_of(path, models, events) == seq
    assert await journal_of(path, models, []) == seq


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"my notes", "line 1 is damaged"),
        (b'{"format":2,"id":"","games":[],"dead_letters":[]}\n', "has format 2"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, content, reason):
    path = tmp_path / "journal"
    path.write_bytes(content)
    with pytest.raises(JournalError, match=reason):
        EmbeddedStore(path)
    assert path.read_bytes() == content


async def test_one_journal_has_one_writer(tmp_path):
    store = EmbeddedStore(tmp_path / "journal")
    with pytest.raises(JournalError, match="another Gainline"):
        EmbeddedStore(tmp_path / "journal")
    await store.close()
