import json
import re

import jsonschema
import pytest

from engine.schema import SCHEMA_TYPES, json_schema
from engine.wire import MAX_MESSAGE_BYTES, RefusedError, decode, encode
from replay.punt_simulator import simulate_punt
from tests.conftest import ROOT
from tests.games import Subscriber, super_bowl

TOPIC = "gainline/feed/nfl/game"
PLAY = json.loads(encode(super_bowl().plays[2]))


def changed(**fields):
    return json.dumps(PLAY | fields).encode()


@pytest.mark.parametrize(
    ("topic", "payload", "reason"),
    [
        (TOPIC, b"", "truncated"),
        (TOPIC, b"\xff\xfe", "malformed"),
        (TOPIC, b'{"type":"game","home_team":"\xff"}', "(?i)utf-8"),
        (TOPIC, b"[]", "Expected `object`"),
        (TOPIC, b'{"type":"drive"}', "drive"),
        (TOPIC, b'{"x":' + b"[" * 30000, "nested too deeply|unknown field|truncated"),
        (TOPIC, b" " * (MAX_MESSAGE_BYTES + 1), "limit"),
        (TOPIC, changed(period=0), r"\$.period"),
        (TOPIC, changed(yard=3), "unknown field `yard`"),
        (TOPIC, changed(before=None), "needs `before`"),
        (TOPIC, changed(revision=1757031801400), "Unix seconds"),
        (TOPIC, changed(kind="timeout", after=None), "needs `after`"),
        (
            TOPIC,
            b'{"type":"status","status":"delayed","revision":1,"home_score":7}',
            "or neither",
        ),
        (TOPIC, changed(v=2), r"\$.v"),
        (TOPIC, changed(order=float("nan")), "malformed"),
        (TOPIC, b'{"type":"status","status":"final","revision":1}', "needs `home_score`"),
        ("gainline/track/nfl/game", changed(), "unknown field"),
        ("gainline/feed/nfl", changed(), "topic"),
        ("gainline/feed/nba/game", changed(), "league 'nba'"),
        ("gainline/feed/nfl/a}:latest", changed(), "game id"),
        ("gainline/feed/nfl/game\n", changed(), "game id"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_message_is_refused_with_its_cause(topic, payload, reason):
    with pytest.raises(RefusedError, match=reason):
        decode(topic, payload)


@pytest.mark.parametrize("name", SCHEMA_TYPES)
def test_the_published_schemas_are_current(name):
    published = json.loads((ROOT / "docs" / "schemas" / f"{name}.json").read_text())
    assert published == json.loads(json.dumps(json_schema(name))), "run `make schemas`"


def test_everything_on_the_wire_fits_its_schema(models):
    game = super_bowl()
    events, frames = [*game.events()[:30], game.status], simulate_punt("p", "home", 70, seed=1)
    samples = {
        "event": [json.loads(encode(event)) for event in events],
        "frame": [json.loads(encode(frame)) for frame in frames[::10]],
        "update": Subscriber(models, events + frames).stream,
    }
    assert len({update["signal"] for update in samples["update"]}) == 10
    for name, values in samples.items():
        validator = jsonschema.Draft202012Validator(json_schema(name))
        for value in values:
            validator.validate(value)


def test_the_examples_in_the_docs_are_accepted(models):
    page = (ROOT / "docs" / "events.md").read_text()
    events = [
        decode(TOPIC if '"type"' in text else "gainline/track/nfl/game", text.encode())[1]
        for text in re.findall(r"```json\n(.*?)```", page, re.DOTALL)
    ]
    assert len(events) >= 5
    assert Subscriber(models, events).state["status"] == "final"


@pytest.mark.parametrize(
    ("name", "page"), [("event", "events"), ("frame", "events"), ("update", "updates")]
)
def test_the_docs_name_every_field(name, page):
    text = (ROOT / "docs" / f"{page}.md").read_text()
    fields = {f for each in json_schema(name)["$defs"].values() for f in each["properties"]}
    assert {field for field in fields if f"`{field}`" not in text} == set()
