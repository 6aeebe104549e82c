"""What a board shows now, under a delay, and to a page that catches up."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.events import Deletion, FootballFix, GameStatus
from engine.rugby.events import RugbyPlay
from engine.updates import Chances
from engine.wire import GameKey
from gainline.alert_rules import load_alert_rules
from gainline.web.board import Board
from gainline.web.captions import percents
from gainline.web.graphics import Row, shown_as_of
from gainline.web.page_feed import page_message
from gainline.web.worker_clock import WorkerClock
from tests.conftest import ROOT
from tests.games import KEY, Subscriber, at, final, info, play, super_bowl, timeline, value_of
from tests.gateway import incompletion, late_game, touchdown


class Feed:
    def __init__(self, models, key=KEY):
        self.subscriber = Subscriber(models, key=key, alert_rules=load_alert_rules(None))
        self.board = Board(key)

    def send(self, at_s, *events):
        times = {"times": {"received_s": at_s, "published_s": at_s}}
        self.board.take(json.dumps(each | times).encode() for each in self.subscriber.send(*events))

    def row(self, at_s, delay_s=30):
        return shown_as_of(self.board, at_s, delay_s).row

    def life(self, kind):
        [life] = [each.life for name, each in self.board.alerts.items() if f":{kind}:" in name]
        return life


@pytest.fixture
def feed(models):
    feed = Feed(models)
    feed.send(100, *late_game())
    feed.send(130, touchdown())
    return feed


def test_a_delay_shows_the_game_as_it_was(feed):
    assert feed.row(99) == Row()
    assert [feed.row(at_s).home_score for at_s in (100, 129, 130)] == [10, 10, 17]


def test_a_touchdown_reversed_inside_the_delay_never_airs(feed):
    before = feed.row(129)
    feed.send(140, incompletion(revision=1))
    assert feed.row(129) == before
    assert (feed.row(131).home_score, feed.row(131).situation) == (10, "HOM 3rd & 5 at own 30")


def test_a_play_deleted_inside_the_delay_never_airs(feed):
    feed.send(140, Deletion(id="2", revision=1))
    assert feed.row(135) == feed.row(129) == feed.row(140)


def test_a_reversal_inside_the_delay_never_airs_under_a_fix_either(models):
    feed = Feed(models)
    feed.send(100, *late_game(), FootballFix(what="timeouts", away_timeouts=1, revision=0))
    feed.send(130, touchdown())
    assert (feed.row(131).home_score, feed.row(131).fixed) == (17, "timeouts")
    feed.send(140, incompletion(revision=1))
    assert {feed.row(at_s).home_score for at_s in range(100, 150)} == {10}


def test_a_final_that_is_taken_back_or_corrected_inside_the_delay_never_airs(feed):
    feed.send(140, final(17, 10))
    assert (feed.row(141).status, feed.row(141).home_win) == ("final", "100%")
    feed.send(145, final(20, 10, revision=1))
    assert feed.row(141).home_score == 20
    feed.send(150, replace(final(17, 10, revision=2), status="in_progress"))
    assert {feed.row(at_s).status for at_s in range(130, 160)} == {"in_progress"}


def scoreboard(home_score, revision):
    return GameStatus(revision=revision, status="in_progress", home_score=home_score, away_score=10)


def score_fix(home_score, revision):
    return FootballFix(what="score", home_score=home_score, away_score=10, revision=revision)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (scoreboard(17, 1), scoreboard(10, 2)),
        (touchdown(), score_fix(10, 1)),
        (score_fix(17, 1), score_fix(10, 2)),
        (touchdown(), play(3, "run", 4, 250, at((10, 10), "home", 3, 5, 70), yards=0)),
    ],
    ids=["the scoreboard's", "by a fix", "a mistyped fix", "by the next play"],
)
def test_points_taken_back_inside_the_delay_never_air(models, wrong, right):
    feed = Feed(models)
    feed.send(100, *late_game())
    feed.send(130, wrong)
    feed.send(140, right)
    assert {feed.row(at_s, delay_s=11).home_score for at_s in range(100, 150)} == {10}
    # An output that has shown them already does not go back to an older play.
    assert feed.row(139, delay_s=9).home_score == 17


def test_only_the_feeds_own_news_shows_that_it_is_alive(feed):
    feed.send(140, score_fix(13, 1))
    feed.send(150, FootballFix(what="score", released=True, revision=2))
    feed.send(160, replace(play(3, "timeout", 4, 260, after=at((17, 10))), id="tap-1"))
    assert (feed.board.fed_s, feed.board.tapped_s) == (130, 160)
    feed.send(170, score_fix(13, 3), play(4, "timeout", 4, 260, after=at((17, 10))))
    assert feed.board.fed_s == 170


def test_what_a_feed_lacks_is_not_put_on_air(models):
    feed = Feed(models)
    feed.send(100, *late_game(), scoreboard(17, 1))
    assert (feed.row(100).home_score, feed.row(100).situation) == (17, "")


def test_a_chance_that_rests_on_simulated_sets_says_so(models):
    feed = Feed(models, GameKey("nrl", "game"))
    level = {"home_score": 0, "away_score": 0, "period": 1, "clock_s": 2000, "revision": 0}
    feed.send(1, RugbyPlay(id="1", order=1, kind="tackle", team="home", x=80, **level))
    assert "win_probability" in feed.row(1).simulated.split()


def test_an_alert_is_news_again_when_it_is_restored_but_not_when_it_is_corrected(feed):
    feed.send(140, replace(touchdown(revision=1), yards=69))
    life = feed.life("swing")
    assert (life.raising, life.expires_s, life.lasts_s) == (1, 190, 60)
    feed.send(150, incompletion(revision=2))
    feed.send(160, touchdown(revision=3))
    assert (feed.life("swing").raising, feed.life("swing").expires_s) == (2, 220)


def test_the_call_on_fourth_down_is_news_after_the_advice_on_third(models):
    feed = Feed(models)
    second, third, fourth = (at((10, 14), "home", down, 1, 40) for down in (2, 3, 4))
    feed.send(100, info(spread=0.0), play(1, "run", 4, 600, second, third, yards=0))
    assert feed.life("decision").raising == 1
    feed.send(130, play(2, "run", 4, 570, third, fourth, yards=0))
    assert feed.life("decision").raising == 2
    feed.send(140, play(3, "timeout", 4, 540, after=fourth, home_timeouts=2))
    assert feed.life("decision").raising == 2


def test_a_new_run_replaces_the_game_and_a_replay_says_so(models):
    feed = Feed(models)
    feed.send(1, *(replace(e, mode="replay", run="a") for e in [*late_game(), touchdown()]))
    feed.send(2, *(replace(e, mode="replay", run="b") for e in late_game()))
    assert (feed.row(2).home_score, feed.row(2).label, feed.row(1)) == (10, "REPLAY", Row())


@pytest.mark.parametrize("seed", range(4))
def test_a_page_that_catches_up_at_any_moments_ends_with_the_same_game(models, seed):
    rng, feed = random.Random(seed), Feed(models)
    game = super_bowl()
    plays = game.plays[:40]
    events = [game.info, *plays]
    events += [Deletion(id=each.id, revision=1) for each in rng.sample(plays, 4)]
    events += [replace(each, revision=2, text="edited") for each in rng.sample(plays, 6)]
    rng.shuffle(events)
    cursor, values, present = "", {}, {}
    for at_s, event in enumerate(events):
        feed.send(at_s, event)
        if rng.random() < 0.2 or event is events[-1]:
            message = json.loads(page_message(feed.board, cursor, "everything", {}))
            assert message["afresh"] == (not cursor)
            cursor = message["cursor"]
            for update in message["updates"]:
                update.pop("shown", None)
                if update["signal"] == "alert":
                    continue
                if update["current"]:
                    present = {} if update["signal"] == "state" else present
                    present[update["signal"]] = value_of(update)
                if update["play"] is not None:
                    values[update["play"], update["signal"]] = value_of(update)
                    if update["deleted"]:
                        del values[update["play"], update["signal"]]
    assert values == timeline(u for u in feed.subscriber.stream if u["signal"] != "alert")
    assert present == {name: value_of(each) for name, each in feed.subscriber.latest.items()}


def test_updates_that_an_earlier_release_stored_still_give_a_row():
    board = Board(KEY)
    lines = (ROOT / "tests/stored/updates_by_release_0.2.jsonl").read_bytes().splitlines()
    board.take([b"not JSON", *lines])
    row = shown_as_of(board, board.updated_s, 0).row
    assert (row.home_team, row.clock, row.home_percent + row.away_percent) == (
        "ATL",
        "Q1 15:00",
        100,
    )


@given(st.floats(1e-4, 1), st.floats(1e-4, 1), st.one_of(st.just(0.0), st.floats(1e-4, 1)))
def test_percentages_add_to_100_and_never_read_0_or_100_for_a_side_that_can_win(home, away, tie):
    chances = Chances(*(each / (home + away + tie) for each in (home, away, tie)))
    shown = percents(chances)
    assert sum(shown.values()) == 100
    assert min(shown["home"], shown["away"]) >= 1
    assert all(abs(shown[side] - 100 * getattr(chances, side)) <= 2 for side in shown)


@pytest.mark.parametrize(
    ("chances", "shown"),
    [
        ((1, 0, 0), (100, 0, 0)),
        ((0, 0, 1), (0, 0, 100)),
        ((0.9999, 0, 0.0001), (99, 0, 1)),
        ((0.5, 0.497, 0.003), (50, 50, 0)),
    ],
)
def test_only_what_is_certain_reads_100(chances, shown):
    assert tuple(percents(Chances(*chances)).values()) == shown


def test_a_worker_whose_clock_is_an_hour_out_is_timed_by_its_own_clock(monkeypatch):
    clock = WorkerClock()
    monkeypatch.setattr("time.time", lambda: 10_000.0)
    clock.saw_fresh(9_999.9)
    assert clock.now_s() == 10_000
    clock.saw_fresh(13_600)
    # An update that was slow to arrive says nothing about the clocks.
    clock.saw_fresh(13_590)
    assert clock.now_s() == 13_600


def test_the_docs_name_every_column_in_order():
    table = (ROOT / "docs/graphics.md").read_text().partition("## Columns")[2]
    cells = (line.split("|")[1] for line in table.splitlines() if line.startswith("| `"))
    named = [name.strip(" `") for cell in cells for name in cell.split(",")]
    assert named == list(Row.__struct_fields__)
