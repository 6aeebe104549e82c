"""What a subscriber sees when the past changes."""

from dataclasses import replace as replace_fields

import pytest
from msgspec.structs import replace

from engine.editable_log import MAX_PLAYS
from engine.events import Deletion, Fix, GameStatus
from replay.punt_simulator import simulate_punt
from tests.games import KEY, PLAY_SIGNALS, Subscriber, final, play, super_bowl, timeline

GAME = super_bowl()
EARLY = GAME.plays[2]
TO_THE_FOURTH = [p for p in GAME.plays if p.period < 4 or (p.period == 4 and p.clock_s > 500)]
LAST = TO_THE_FOURTH[-1]


@pytest.fixture
def fourth(models):
    return Subscriber(models, [GAME.info, *TO_THE_FOURTH])


@pytest.mark.parametrize(
    "change",
    [
        replace(EARLY, revision=1, yards=2, after=replace(EARLY.after, distance=8)),
        Deletion(id=EARLY.id, revision=1),
        replace(EARLY, id="99999", order=EARLY.order + 0.5),
    ],
    ids=["edited", "deleted", "missed"],
)
def test_a_first_quarter_change_leaves_latest_showing_the_fourth(fourth, change):
    updates = fourth.send(change)
    past, present = updates[: -len(PLAY_SIGNALS)], updates[-len(PLAY_SIGNALS) :]
    assert any(update["play"] == change.id for update in past)
    assert not any(update["current"] for update in past)
    assert [(u["signal"], u["play"], u["current"]) for u in present] == [
        (signal, LAST.id, True) for signal in PLAY_SIGNALS
    ]
    assert {(u["play"], u["period"]) for u in fourth.latest.values()} == {(LAST.id, 4)}


def test_an_edit_republishes_only_what_it_changes(fourth):
    updates = fourth.send(replace(EARLY, revision=1, text="A better description."))
    assert [(u["signal"], u["play"], u["revised"]) for u in updates[: -len(PLAY_SIGNALS)]] == [
        ("state", EARLY.id, True)
    ]


def test_a_deleted_play_is_withdrawn_on_every_signal(fourth):
    updates = fourth.send(Deletion(id=EARLY.id, revision=1))
    assert [u["signal"] for u in updates if u["deleted"]] == list(PLAY_SIGNALS)
    assert fourth.send(EARLY) == []


def test_deleting_the_newest_play_puts_the_one_before_on_air(fourth):
    fourth.send(Deletion(id=LAST.id, revision=1))
    assert {update["play"] for update in fourth.latest.values()} == {TO_THE_FOURTH[-2].id}


def test_deleting_every_play_returns_to_before_the_game(models):
    subscriber = Subscriber(models, [GAME.info, EARLY, Deletion(id=EARLY.id, revision=1)])
    assert set(subscriber.latest) == {"state", "win_probability", "scoreline", "form"}


def test_a_note_changes_no_number(models, fourth):
    note = play(9999, "note", 2, None, order=60.5, text="Weather delay.")
    noted = Subscriber(models, [GAME.info, *TO_THE_FOURTH[:60], note, *TO_THE_FOURTH[60:]])
    assert noted.stream == fourth.stream


def test_a_late_spread_revises_every_play(models, fourth):
    late = Subscriber(models, TO_THE_FOURTH)
    assert late.chances["prior"] == "none"
    late.send(GAME.info)
    assert timeline(late.stream) == timeline(fourth.stream)


def test_a_final_can_be_corrected_and_withdrawn(fourth):
    fourth.send(final(28, 12))
    assert (fourth.state["status"], fourth.chances["home"]) == ("final", 1)
    fourth.send(final(28, 30, revision=1))
    assert (fourth.chances["away"], fourth.chances["revised"]) == (1, True)
    fourth.send(GameStatus(revision=2, status="in_progress"))
    assert (fourth.state["status"], fourth.state["play"]) == ("in_progress", LAST.id)


def test_backfill_stays_off_air_until_an_ordinary_event_ends_it(models):
    subscriber = Subscriber(models, [replace(p, backfill=True) for p in TO_THE_FOURTH])
    assert subscriber.stream
    assert not any(update["current"] for update in subscriber.stream)
    assert subscriber.latest == {}
    assert subscriber.send(LAST) == []
    subscriber.send(replace(LAST, revision=1))
    assert subscriber.state["play"] == LAST.id


def test_new_models_rescore_the_whole_game(models, fourth):
    other = Subscriber(replace_fields(models, id="other"))
    other.engine.restore(KEY, fourth.header, fourth.engine.facts(KEY).values())
    states = [u for u in other.send(GAME.plays[len(TO_THE_FOURTH)]) if u["signal"] == "state"]
    assert len(states) == len(TO_THE_FOURTH) + 1
    assert {state["models"] for state in states} == {"other"}
    assert [state["revised"] for state in states] == [True] * len(TO_THE_FOURTH) + [False]


def test_plays_past_the_limit_are_refused_and_edits_still_work(models):
    subscriber = Subscriber(models, [EARLY])
    subscriber.send(*(Deletion(id=f"x{n}", revision=0) for n in range(MAX_PLAYS)))
    assert subscriber.refused == [f"the game has reached the limit of {MAX_PLAYS} plays"]
    assert subscriber.send(replace(EARLY, revision=1, yards=1))


class TestRuns:
    def as_run(self, events, run):
        return [replace(event, mode="replay", run=run) for event in events]

    def test_a_new_run_starts_afresh_and_seq_goes_on(self, models):
        subscriber = Subscriber(models, self.as_run(GAME.events(), "a"))
        updates = subscriber.send(*self.as_run(GAME.events()[:3], "b"))
        assert updates[0]["seq"] == len(subscriber.stream) - len(updates) + 1
        assert {(u["run"], u["period"]) for u in subscriber.latest.values()} == {("b", 1)}

    def test_a_straggler_of_an_ended_run_is_refused(self, models):
        subscriber = Subscriber(models, self.as_run([EARLY], "a") + self.as_run([EARLY], "b"))
        assert subscriber.send(*self.as_run([LAST], "a")) == []
        assert "has ended" in subscriber.refused[0]

    def test_a_source_that_was_taken_over_does_not_double_the_plays(self, models):
        first = GAME.plays[:5]
        second = [replace(each, id=f"other-{each.id}", run="other") for each in first]
        subscriber = Subscriber(models, [*first, *second])
        assert subscriber.send(*first) == []
        assert subscriber.refused == ["run 'live' has ended: run 'other' took over this game"] * 5
        subscriber.send(Fix(revision=9, what="score", home_score=3, away_score=0))
        assert (subscriber.state["run"], subscriber.state["home_score"]) == ("other", 3)

    def test_a_replay_never_overwrites_a_live_game(self, fourth):
        assert fourth.send(*self.as_run([EARLY], "a")) == []
        assert "never overwrites a live game" in fourth.refused[0]

    def test_a_live_game_takes_over_from_a_replay(self, models):
        subscriber = Subscriber(models, [*self.as_run(GAME.events(), "a"), EARLY])
        assert (subscriber.state["mode"], subscriber.state["period"]) == ("live", 1)

    def test_a_live_frame_alone_does_not_replace_a_replay(self, models):
        frame = simulate_punt("p", "home", 70, seed=1)[0]
        subscriber = Subscriber(models, [*self.as_run([EARLY], "a"), frame])
        assert (subscriber.state["run"], len(subscriber.refused)) == ("a", 1)

    def test_live_frames_from_another_publisher_keep_the_plays(self, fourth):
        frames = [replace(f, run="tracker") for f in simulate_punt("p", "home", 70, seed=1)]
        assert {update["run"] for update in fourth.send(*frames)} == {"live"}
        assert fourth.state["play"] == LAST.id


def test_return_risk_is_in_latest_only_while_the_ball_is_in_the_air(models):
    subscriber, shown = Subscriber(models), []
    for frame in simulate_punt("p", "away", 70, seed=2):
        subscriber.send(frame)
        shown.append("return_risk" in subscriber.latest)
    assert (shown[0], shown[-1]) == (False, False)
    assert sum(shown) > 25
    assert {(u["team"], u["simulated"]) for u in subscriber.stream} == {("home", True)}
