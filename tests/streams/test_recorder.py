import json

import pytest

from engine.wire import encode, topic_for
from models.errors import UserError
from replay.messages import read_messages
from streams.bus import Message
from streams.recorder import Recorder
from tests.games import KEY, super_bowl

EVENTS = super_bowl().events()[:10]
MESSAGES = [Message(topic_for(KEY, e), encode(e), 1000 + 2.5 * n) for n, e in enumerate(EVENTS)]


def cues_of(path, problems):
    return list(read_messages(path, path.read_bytes(), (), problems.append).cues())


def test_a_recording_cut_off_by_a_crash_opens_and_can_be_carried_on(tmp_path):
    path, problems = tmp_path / "recording", []
    with Recorder(path) as recorder:
        recorder.record(MESSAGES[:6])
    path.write_bytes(path.read_bytes()[:-40])
    assert [cue.event for cue in cues_of(path, [])] == EVENTS[:5]
    with Recorder(path) as recorder:
        recorder.record(MESSAGES[5:])
    cues = cues_of(path, problems)
    assert [(cue.due_s, cue.event) for cue in cues] == [(2.5 * n, e) for n, e in enumerate(EVENTS)]
    assert ["line 6" in problem for problem in problems] == [True]


def test_any_payload_takes_one_line(tmp_path):
    path, problems, (topic, payload, _) = tmp_path / "recording", [], MESSAGES[1]
    pretty = json.dumps(json.loads(payload), indent=2).encode()
    with Recorder(path) as recorder:
        recorder.record([Message(topic, b'\xff"}\n{'), Message(topic, b""), Message(topic, pretty)])
    assert [json.loads(line)["format"] for line in path.read_bytes().splitlines()] == [1, 1, 1]
    assert [cue.event for cue in cues_of(path, problems)] == EVENTS[1:2]
    assert len(problems) == 2


def test_another_file_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("my notes")
    with pytest.raises(UserError, match="other than a recording"):
        Recorder(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "my notes"
