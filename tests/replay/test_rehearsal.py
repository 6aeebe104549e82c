"""Seeking, faults, and games side by side."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.events import Play
from engine.frames import Frame
from replay.faults import CHANCES, parse_faults, with_faults
from replay.files import InputError
from replay.samples import sample_scripts
from replay.script import Script, all_at_once
from replay.seek import from_moment, parse_moment
from tests.games import Subscriber, timeline, value_of, without


@pytest.fixture(scope="module")
def scripts():
    return sample_scripts()


@pytest.fixture(scope="module")
def clean(models, scripts):
    return heard(models, scripts[0])


def heard(models, script):
    return Subscriber(models, [cue.event for cue in script.cues()])


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        *[(text, (3, 450)) for text in ("Q3 7:30", "3:7:30", " q3 07:30")],
        *[("Q4", (4, 900)), ("OT", (5, 900)), ("2OT", (6, 900)), ("ot 5:00", (5, 300))],
    ],
)
def test_a_moment_is_read_as_people_write_it(text, moment):
    assert parse_moment(text) == moment


@pytest.mark.parametrize("text", ["", "7:30", "Q0", "Q3 16:00", "Q3 7:75", "half"])
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="Q3 7:30"):
        parse_moment(text)


@pytest.mark.parametrize("text", ["Q1", "Q1 13:40", "Q3 7:30", "Q4", "OT"])
def test_from_the_moment_on_the_updates_are_an_unseeked_replays(models, scripts, clean, text):
    sought = from_moment(scripts[0], parse_moment(text), pytest.fail)
    cues = list(sought.cues())
    early = [cue for cue in cues if cue.event.backfill]
    assert {cue.due_s for cue in cues[: len(early) + 1]} == {0}
    assert not any(isinstance(cue.event, Frame) for cue in early)
    whole = list(scripts[0].cues())[len(early) - len(cues) :]
    assert [(c.due_s - whole[0].due_s, c.event) for c in whole] == [
        (c.due_s, c.event) for c in cues[len(early) :]
    ]
    subscriber = Subscriber(models, [cue.event for cue in early])
    assert not any(update["current"] for update in subscriber.stream)
    later = without(subscriber.send(*(cue.event for cue in cues[len(early) :])), "seq")
    assert later == without(clean.stream[-len(later) :], "seq")


def test_a_game_that_never_gets_there_shows_its_end(models, scripts):
    problems = []
    sought = from_moment(scripts[1], parse_moment("OT"), problems.append)
    assert heard(models, sought).state["status"] == "final"
    assert "ends before" in problems[0]


def test_each_game_of_one_file_is_sought_apart(scripts):
    mixed = Script([script.games[0] for script in scripts], 0, lambda: all_at_once(scripts))
    firsts = {}
    for due_s, key, event in from_moment(mixed, parse_moment("Q4"), pytest.fail).cues():
        if not event.backfill and isinstance(event, Play | Frame):
            firsts.setdefault(key, (due_s, event.period))
    assert list(firsts.values()) == [(0, 4)] * 3


@settings(max_examples=10)
@given(seed=st.integers(), kinds=st.frozensets(st.sampled_from(sorted(CHANCES)), min_size=1))
def test_a_spoilt_game_ends_in_the_clean_timeline(models, scripts, clean, seed, kinds):
    spoilt = with_faults(scripts[0], kinds, seed)
    cues = list(spoilt.cues())
    assert cues == list(with_faults(scripts[0], kinds, seed).cues())
    assert [cue.due_s for cue in cues] == sorted(cue.due_s for cue in cues)
    subscriber = heard(models, spoilt)
    assert timeline(subscriber.stream) == timeline(clean.stream)
    assert value_of(subscriber.state) == value_of(clean.state)


@pytest.mark.parametrize("kind", CHANCES)
def test_each_kind_does_its_own_harm(scripts, kind):
    def plays(script):
        return [cue for cue in script.cues() if isinstance(cue.event, Play)]

    before, after = plays(scripts[0]), plays(with_faults(scripts[0], parse_faults(kind), 1))
    orders = [cue.event.order for cue in after]
    assert (len(after) > len(before)) == (kind in ("repeats", "edits"))
    assert (orders == sorted(orders)) == (kind == "stalls")
    assert any("simulated" in (cue.event.text or "") for cue in after) == (kind == "edits")
    assert [cue.due_s for cue in after] != [cue.due_s for cue in before]


@pytest.mark.parametrize(
    ("kickoffs_s", "starts_s"),
    [([1e9 + 60, 1e9, None], [60, 0, 0]), ([1e9, 1e9 + 60, 1e9 + 90_000], [0, 0, 0])],
)
def test_games_of_one_day_keep_their_kickoff_times(scripts, kickoffs_s, starts_s):
    timed = [s._replace(kickoff_s=at_s) for s, at_s in zip(scripts, kickoffs_s, strict=True)]
    first_due_s = {cue.key: cue.due_s for cue in reversed(list(all_at_once(timed)))}
    assert [first_due_s[script.games[0]] for script in scripts] == starts_s
