"""Properties that hold for any feed, checked on seeded manglings of a real game."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.events import Deletion, GameStatus, Play, Situation
from tests.games import PLAY_SIGNALS, Subscriber, final, info, super_bowl, timeline, value_of

seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def clean(models):
    return Subscriber(models, super_bowl().events())


def mangled(seed):
    """The game shuffled and repeated, with wrong first versions, ghosts and deletions undone."""
    rng, game = random.Random(seed), super_bowl()
    events = [replace(event, revision=10) for event in game.events()]
    events += rng.choices(events, k=40)
    events.append(replace(game.info, revision=3, spread=9.5))
    events.append(GameStatus(revision=2, status="delayed"))
    for play in rng.sample(game.plays, 25):
        wrong = replace(rng.choice(game.plays), id=play.id, revision=rng.uniform(0, 9))
        ghost = replace(wrong, id=f"ghost-{play.id}", order=rng.uniform(0, 200))
        events += [wrong, Deletion(id=play.id, revision=rng.uniform(0, 9))]
        events += [ghost, Deletion(id=ghost.id, revision=10)]
    rng.shuffle(events)
    return events


def in_batches(events, rng):
    while events:
        size = rng.choice((1, 1, 2, 7, 50))
        yield events[:size]
        events = events[size:]


@settings(max_examples=12)
@given(seeds)
def test_a_mangled_feed_ends_in_the_clean_timeline(models, clean, seed):
    messy = Subscriber(models, mangled(seed))
    assert timeline(messy.stream) == timeline(clean.stream)
    assert {k: value_of(v) for k, v in messy.latest.items()} == {
        k: value_of(v) for k, v in clean.latest.items()
    }
    assert [update["seq"] for update in messy.stream] == list(range(1, len(messy.stream) + 1))


@settings(max_examples=20)
@given(st.integers(1, 191))
def test_cutting_a_game_short_changes_nothing_already_published(models, clean, length):
    short = Subscriber(models, super_bowl().events()[:length])
    assert short.stream == clean.stream[: len(short.stream)]
    every_play = [update for update in short.stream if update["signal"] != "return_risk"]
    assert len(every_play) == 4 + len(PLAY_SIGNALS) * (length - 1)


def test_a_clean_feed_revises_nothing(clean):
    assert all(u["current"] and not u["revised"] and not u["deleted"] for u in clean.stream)


@settings(max_examples=5)
@given(seeds)
def test_batch_cuts_and_restarts_do_not_change_the_stream(models, seed):
    rng = random.Random(seed)
    events = [replace(event, backfill=rng.random() < 0.2) for event in mangled(seed)]
    stream, subscriber = [], Subscriber(models)
    for batch in in_batches(events, rng):
        stream += subscriber.send(*batch)
        if rng.random() < 0.3:
            subscriber.restart(rng)
    whole = Subscriber(models, events)
    assert stream == whole.stream
    assert subscriber.latest == whole.latest


def test_two_versions_with_one_revision_settle_the_same_way_in_either_order(models):
    first = super_bowl().plays[2]
    rivals = [first, replace(first, yards=1), Deletion(id=first.id, revision=first.revision)]
    for order in (rivals, rivals[::-1], rivals[1:] + rivals[:1]):
        assert timeline(Subscriber(models, order).stream) == timeline(
            Subscriber(models, rivals).stream
        )


def test_a_repeat_with_a_later_revision_still_outranks_an_edit_between(models):
    play = super_bowl().plays[2]
    subscriber = Subscriber(models, [play])
    assert subscriber.send(replace(play, revision=3)) == []
    assert subscriber.send(replace(play, revision=2, yards=1)) == []


optional = lambda values: st.none() | values  # noqa: E731
situations = st.builds(
    Situation,
    home_score=st.sampled_from((0, 3, 7, 9, 250)),
    away_score=st.sampled_from((0, 2, 3, 6, 250)),
    phase=optional(st.sampled_from(("scrimmage", "kickoff", "try"))),
    possession=st.sampled_from(("home", "away")),
    down=optional(st.integers(1, 4)),
    distance=optional(st.integers(1, 99)),
    yards_to_goal=optional(st.integers(1, 99)),
)
wild_plays = st.builds(
    Play,
    id=st.sampled_from("abcdefgh"),
    revision=st.integers(0, 3),
    order=st.integers(0, 5),
    kind=st.sampled_from(Play.__annotations__["kind"].__args__),
    period=st.sampled_from((1, 2, 3, 4, 5, 6, 30)),
    clock_s=optional(st.integers(0, 900)),
    before=situations,
    after=situations | st.builds(Situation, home_score=st.integers(0, 9), away_score=st.just(3)),
    home_timeouts=optional(st.integers(0, 3)),
    yards=optional(st.integers(-110, 110)),
    turnover=st.booleans(),
)
wild_infos = st.builds(
    info, st.integers(1974, 2100), postseason=st.booleans(), spread=optional(st.integers(-70, 70))
)
wild_statuses = st.builds(
    GameStatus,
    revision=st.integers(0, 3),
    status=st.sampled_from(("scheduled", "delayed", "in_progress")),
) | st.builds(final, st.integers(0, 3), st.integers(0, 3), st.integers(0, 3))


@settings(max_examples=300)
@given(st.lists(wild_plays | wild_infos | wild_statuses, min_size=1, max_size=12), st.randoms())
def test_any_valid_events_give_proper_numbers_in_any_order(models, events, rng):
    stream = Subscriber(models, events).stream
    for update in stream:
        if update["signal"] == "win_probability":
            chances = update["home"], update["away"], update["tie"]
            assert min(chances) >= 0
            assert sum(chances) == pytest.approx(1, abs=1e-9)
        elif update["signal"] == "ex_try_set":
            assert 0 <= update["next_play"] <= update["value"] <= 1
        elif update["signal"] == "scoreline":
            assert update["q10"] <= update["q50"] <= update["q90"]
    shuffled = rng.sample(events, len(events))
    assert timeline(Subscriber(models, shuffled).stream) == timeline(stream)
