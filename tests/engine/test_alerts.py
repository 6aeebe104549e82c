"""Alerts under the shipped rules: when they are raised, and what takes them back."""

import json
import random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.alerts.memory import MOST_REMEMBERED
from engine.events import Deletion, FootballFix, GameStatus
from engine.rugby.events import RugbyPlay
from engine.runs import Header
from engine.wire import GameKey, encode
from gainline.alert_rules import load_alert_rules
from replay.punt_simulator import simulate_punt
from replay.samples import sample_match
from tests.games import KEY, Subscriber, at, final, info, play, super_bowl, without

RULES = load_alert_rules()
COLLEGE, RUGBY = GameKey("cfb", "game"), GameKey("nrl", "game")
LEVEL = (17, 17)
RUN = play(10, "run", 4, 400, at(LEVEL, "home", 1, 10, 75), yards=4)
TOUCHDOWN = play(11, "pass", 4, 365, at(LEVEL, "home", 2, 6, 71), at((23, 17)), yards=71)
KICK = play(12, "extra_point", 4, 355, at((23, 17), "home"), at((24, 17)))
SECOND_DOWN = play(1, "run", 3, 500, at(LEVEL, "home", 2, 5, 44), yards=4)
STOPPED = play(2, "run", 3, 465, at(LEVEL, "home", 3, 1, 40), yards=0)
CONVERTED = play(3, "run", 3, 430, at(LEVEL, "home", 4, 1, 40), yards=3)


def with_rule(kind, league="nfl", **changes):
    rules = RULES[league]
    return {league: replace(rules, **{kind: replace(getattr(rules, kind), **changes)})}


ADVISING = with_rule("decision", edge=0.02)


class Tablet(Subscriber):
    def __init__(self, models, events=(), key=KEY, rules=RULES):
        super().__init__(models, [info(spread=0), *events], key, rules)

    def alerts_for(self, *events):
        return alerts_in(self.send(*events))

    @property
    def alerts(self):
        return alerts_in(self.stream)


def alerts_in(updates):
    return [update for update in updates if update["signal"] == "alert"]


def edit(event, revision=1, **changes):
    return replace(event, revision=revision, **changes)


def test_a_long_touchdown_raises_one_alert_after_its_signals(models):
    game = Tablet(models, [RUN])
    *signals, alert = game.send(TOUCHDOWN)
    assert not alerts_in(signals)
    assert (alert["id"], alert["kinds"][:2]) == ("nfl:game:swing:11", ["swing", "big_play"])
    assert (alert["team"], alert["play"], alert["current"], alert["ttl_s"]) == (
        "home",
        "11",
        True,
        60,
    )
    before, after = (f"{each['home']:.0%}" for each in (game.chances["before"], game.chances))
    assert alert["text"] == (
        f"Q4 6:05, AWY 17, HOM 23: HOM's chance to win rose from {before} to {after} "
        "on a 71-yard touchdown pass."
    )
    assert "alert" not in game.latest
    assert game.alerts_for(TOUCHDOWN, edit(TOUCHDOWN), edit(TOUCHDOWN, 2, text="Deep.")) == []


@pytest.mark.parametrize("deleted", [False, True])
def test_a_touchdown_reversed_days_after_the_final_withdraws_its_alert(models, deleted):
    game = Tablet(models, [RUN, TOUCHDOWN, KICK, final(24, 17)])
    game.restart(random.Random(0))
    reversal = edit(TOUCHDOWN, after=at(LEVEL), yards=0)
    updates = game.send(Deletion(id="11", revision=1) if deleted else reversal)
    [alert] = alerts_in(updates)
    assert (alert["id"], alert["withdrawn"], alert["revised"]) == ("nfl:game:swing:11", True, True)
    assert (alert["current"], alert["deleted"], alert["ttl_s"]) == (False, False, pytest.approx(50))
    assert updates[-1]["current"]


def test_a_correction_revises_the_facts_and_a_restored_play_restores_its_alert(models):
    game = Tablet(models, [RUN, TOUCHDOWN])
    shorter = edit(TOUCHDOWN, yards=68, before=at(LEVEL, "home", 2, 3, 68))
    [revised] = game.alerts_for(shorter)
    assert (revised["revised"], revised["withdrawn"]) == (True, False)
    assert "68-yard" in revised["text"]
    gone, back = game.alerts_for(Deletion(id="11", revision=2), edit(TOUCHDOWN, 3))
    assert (gone["withdrawn"], back["withdrawn"], back["id"]) == (True, False, revised["id"])


def test_a_correction_that_makes_the_newest_play_a_touchdown_raises_it(models):
    game = Tablet(models, [RUN, replace(TOUCHDOWN, after=at(LEVEL), yards=0)])
    assert "swing" in [alert["kind"] for alert in game.alerts_for(edit(TOUCHDOWN))]


def test_a_football_play_counts_even_if_earlier_scores_were_missed(models):
    assert [alert["kind"] for alert in Tablet(models, [TOUCHDOWN]).alerts] == ["swing"]


def test_a_yard_less_does_not_take_a_big_play_back(models):
    long = play(1, "run", 1, 800, at((0, 0), "home", 1, 10, 80), yards=35)
    game = Tablet(models, [long])
    [revised] = game.alerts_for(edit(long, yards=34))
    assert (revised["kind"], revised["withdrawn"]) == ("big_play", False)
    assert game.alerts_for(edit(long, 2, yards=9))[0]["withdrawn"]


def test_a_missed_play_that_arrives_late_raises_nothing(models):
    early = play(99, "pass", 1, 600, at((0, 0), "home", 1, 10, 80), at((6, 0)), yards=80, order=1)
    assert Tablet(models, [early]).alerts
    assert Tablet(models, [RUN, early]).alerts == []


def test_backfill_raises_nothing_even_when_it_ends(models):
    *past, last = super_bowl().events()
    game = Tablet(models, [*(replace(event, backfill=True) for event in past), last])
    assert (game.state["status"], game.alerts) == ("final", [])
    game = Tablet(models, [replace(event, backfill=True) for event in (RUN, TOUCHDOWN)])
    assert game.alerts_for(edit(TOUCHDOWN), edit(TOUCHDOWN, 2, text="Deep.")) == []
    assert game.state["home_score"] == 23


@pytest.mark.parametrize(("stuck_s", "next_s"), [(492, 330), (400, 20)])
def test_a_clock_jump_alone_raises_nothing(models, stuck_s, next_s):
    def snap(number, clock_s, kind="run", yards=10):
        ball = at((21, 17), "home", 1, 10, 99 - 10 * number)
        return play(number, kind, 4, clock_s, ball, yards=yards, away_timeouts=0)

    game = Tablet(models, [snap(number, stuck_s) for number in range(5)], COLLEGE)
    eager = with_rule("swing", "cfb", change=0.03)
    keen = Tablet(models, [snap(number, stuck_s) for number in range(5)], COLLEGE, eager)
    jump = snap(5, next_s, "pass", 0)
    assert game.alerts_for(jump) == keen.alerts_for(jump) == []
    assert next_s > 60 or keen.chances["added"] > 0.03


def test_an_estimated_clock_is_given_as_one(models):
    stuck = [
        play(n, "run", 2, 492, at((0, 0), "home", 1, 10, 99 - 10 * n), yards=10) for n in range(3)
    ]
    long = play(3, "run", 2, 492, at((0, 0), "home", 1, 10, 69), yards=60)
    assert Tablet(models, [*stuck, long], COLLEGE).alerts[-1]["text"].startswith("Q2 about 6:")


def test_advice_on_third_down_becomes_the_fourths_and_dies_at_its_snap(models):
    game = Tablet(models, rules=ADVISING)
    [ahead] = game.alerts_for(SECOND_DOWN)
    assert "if HOM are stopped on 3rd and 1 at opp 40, the numbers say go on 4th" in ahead["text"]
    [exact] = game.alerts_for(STOPPED)
    assert "HOM should go for it on 4th and 1 at opp 40" in exact["text"]
    timeout = play(9, "timeout", 3, 440, after=at(LEVEL), order=2.5)
    assert not any(alert["ended"] for alert in game.alerts_for(timeout))
    [over] = game.alerts_for(CONVERTED)
    assert ahead["id"] == exact["id"] == over["id"]
    assert (over["ended"], over["withdrawn"], over["play"], over["ttl_s"]) == (True, False, "3", 0)


@pytest.mark.parametrize(
    ("event", "how"),
    [
        (replace(STOPPED, yards=5), "ended"),
        (replace(STOPPED, backfill=True), "ended"),
        (GameStatus(revision=1, status="in_progress", home_score=23, away_score=17), "ended"),
        (edit(SECOND_DOWN, yards=9), "withdrawn"),
        (Deletion(id="1", revision=1), "withdrawn"),
    ],
)
def test_advice_ends_when_the_game_moves_on_and_is_withdrawn_by_a_correction(models, event, how):
    [alert] = Tablet(models, [SECOND_DOWN], rules=ADVISING).alerts_for(event)
    assert [flag for flag in ("ended", "withdrawn") if alert[flag]] == [how]


def test_an_obvious_fourth_down_is_no_news(models):
    desperate = play(1, "run", 4, 100, at((10, 17), "home", 3, 1, 40), yards=0)
    game = Tablet(models, [desperate])
    assert game.latest["decision"]["go_edge"] > 0.04
    assert "decision" not in [alert["kind"] for alert in game.alerts]


def test_a_cool_down_counts_game_time_and_spares_the_other_side(models):
    def gain(number, clock_s, side="home"):
        return play(number, "pass", 1, clock_s, at((0, 0), side, 1, 10, 95), yards=45)

    game = Tablet(models, rules=with_rule("big_play", cooldown_s=60))
    plays = gain(1, 800), gain(2, 760), gain(3, 750, "away"), gain(4, 730)
    assert [alert["play"] for alert in game.alerts_for(*plays)] == ["1", "3", "4"]


def test_a_cool_down_counts_plays_in_college_overtime(models):
    rules = with_rule("swing", "cfb", change=0.001, critical_change=1, cooldown_s=60)
    snaps = [
        play(n, "run", 5, None, at(LEVEL, "home", 1, 10, 45 - 10 * n), yards=10) for n in range(4)
    ]
    alerts = Tablet(models, snaps, COLLEGE, rules).alerts
    assert [alert["play"] for alert in alerts] == ["0", "2"]
    assert alerts[0]["text"].startswith("OT, ")


def test_a_game_is_called_once_and_again_only_after_it_was_back_on(models):
    alerts = Tablet(models, super_bowl().plays).alerts
    calls = [a for a in alerts if a["kind"] == "game_over" or a["id"].endswith("back-on")]
    assert [(a["kind"], a["team"]) for a in calls] == [
        ("game_over", "home"),
        ("swing", "away"),
        ("game_over", "away"),
    ]
    assert calls[-1]["text"] == "Final, AWY 34, HOM 28: AWY won by 6."
    assert 5 <= len({alert["id"] for alert in alerts}) <= 15
    assert all(alert["current"] and not alert["revised"] for alert in alerts)


def test_a_final_is_revised_and_taken_back(models):
    game = Tablet(models, [RUN, final(20, 17)])
    [revised] = game.alerts_for(final(20, 23, revision=1))
    assert (revised["team"], revised["text"]) == ("away", "Final, AWY 23, HOM 20: AWY won by 3.")
    [gone] = game.alerts_for(GameStatus(revision=2, status="in_progress"))
    assert (gone["id"], gone["withdrawn"]) == ("nfl:game:game_over:final", True)


def fix(what, revision=1, **fields):
    return FootballFix(what=what, revision=revision, **fields)


def test_under_a_fix_alerts_quote_what_is_on_air(models):
    game = Tablet(models, [fix("timeouts", away_timeouts=0), RUN, TOUCHDOWN])
    assert f"to {game.chances['home']:.0%} on" in game.alerts[0]["text"]
    assert game.alerts_for(KICK, fix("spread", spread=1)) == []
    assert game.alerts_for(edit(TOUCHDOWN, after=at(LEVEL), yards=0))[0]["withdrawn"]


def test_a_fixed_score_withdraws_the_swing_that_it_overrules(models):
    game = Tablet(models, [RUN, TOUCHDOWN])
    [gone] = game.alerts_for(fix("score", home_score=17, away_score=17))
    assert (gone["kind"], gone["withdrawn"]) == ("swing", True)


def test_a_game_by_hand_has_advice_and_an_end(models):
    def situation(revision, clock_s, **fields):
        fields = {"period": 3, "home_score": 17, "away_score": 17, "clock_s": clock_s} | fields
        return fix("situation", revision, **fields)

    game = Tablet(models, rules=ADVISING)
    [call] = game.alerts_for(
        situation(1, 400, possession="away", down=4, distance=1, yards_to_goal=40)
    )
    assert call["text"].startswith("Q3 6:40, AWY 17, HOM 17: AWY should go for it")
    assert game.alerts_for(RUN, TOUCHDOWN) == []
    ended, over = game.alerts_for(situation(2, 360, away_score=71))
    assert (ended["id"], ended["ended"], over["kind"]) == (call["id"], True, "game_over")
    [mistyped] = game.alerts_for(situation(3, 360))
    assert (mistyped["id"], mistyped["withdrawn"]) == (over["id"], True)
    assert game.alerts_for(situation(4, None, home_score=20, status="final"))[0]["team"] == "home"


def test_a_punt_that_pins_is_raised_in_flight_and_ends_on_arrival(models):
    rules = with_rule("punt", pinned_yard_line=25)
    frames = simulate_punt("p", "home", 50, seed=1)
    raised, ended = Tablet(models, [RUN, *frames], rules=rules).alerts
    assert (raised["id"], raised["team"], raised["simulated"]) == ("nfl:game:punt:p", "away", True)
    assert raised["text"].startswith("Q4 6:40, AWY 17, HOM 17: this punt should pin AWY near")
    assert (raised["ended"], ended["ended"], ended["id"]) == (False, True, raised["id"])
    assert Tablet(models, [replace(f, backfill=True) for f in frames], rules=rules).alerts == []
    assert Tablet(models, simulate_punt("p", "home", 75, seed=1)).alerts == []


def test_a_rugby_try_is_a_swing_and_the_time_between_is_not(models):
    def row(number, kind, clock_s, home_score, **fields):
        return RugbyPlay(
            id=str(number), order=number, revision=0, kind=kind, period=2, clock_s=clock_s,
            home_score=home_score, away_score=10, **fields,
        )  # fmt: skip

    game = Tablet(models, [row(1, "clock", 1500, 8)], RUGBY)
    [alert] = game.alerts_for(row(2, "try", 1490, 12, team="home"))
    assert alert["text"].startswith("H2 24:50 left, HOM 12, AWY 10: HOM's chance to win rose")
    assert game.alerts_for(row(3, "error", 60, 12, team="home")) == []
    assert game.chances["added"] > 0.12


def test_a_header_that_release_0_2_stored_still_opens(models):
    game = Tablet(models, [RUN, TOUCHDOWN])
    stored = {"seq": 22, "mode": "live", "run": "live", "past_runs": [], "present_withheld": False}
    game.header = msgspec.json.decode(json.dumps(stored | {"models": models.id}), type=Header)
    game.restart(random.Random(0))
    updates = game.send(TOUCHDOWN, KICK)
    assert (updates[0]["seq"], game.state["home_score"], alerts_in(updates)) == (23, 24, [])


def test_what_alerts_remember_is_bounded(models):
    rules = with_rule("swing", change=0.0001, cooldown_s=0)
    game = Tablet(models, super_bowl().plays, rules=rules)
    assert len(game.alerts) > 2 * MOST_REMEMBERED == 2 * len(game.header.alerts)
    assert len(encode(game.header)) < 12_000


def test_a_new_run_raises_the_same_alerts_afresh(models):
    first, second = ([replace(e, run=run) for e in (info(), RUN, TOUCHDOWN)] for run in "ab")
    one, two = Tablet(models, first + second).alerts
    assert without([one], "seq", "run") == without([two], "seq", "run")


def messy(events, rng):
    """In order, more or less, with wrong first versions, deletions, backfill and fixes."""
    plays, feed = [event for event in events if hasattr(event, "order")], []
    for event in events:
        roll, late = rng.random(), rng.choice((1, 1, 2, 15))
        right, now = replace(event, revision=5, backfill=rng.random() < 0.05), len(feed)
        if roll < 0.15 and event in plays:
            wrong = replace(rng.choice(plays), id=event.id, order=event.order, revision=1)
            feed += [(now, wrong), (now + late, right)]
        elif roll < 0.2 and event in plays:
            feed += [(now, right), (now + late, Deletion(id=event.id, revision=6))]
        else:
            feed.append((now + late * (roll < 0.3), right))
        if rng.random() < 0.04 and not isinstance(plays[0], RugbyPlay):
            fields = rng.choice(
                (
                    {"what": "timeouts", "home_timeouts": 0},
                    {"what": "score", "home_score": 28, "away_score": 24},
                    {
                        "what": "situation",
                        "period": 4,
                        "clock_s": 9,
                        "home_score": 9,
                        "away_score": 0,
                    },
                )
            )
            feed.append((now, fix(revision=now, **fields)))
            feed.append((now + late, fix(fields["what"], now + late, released=True)))
    return [event for _, event in sorted(feed, key=lambda each: each[0])]


@pytest.fixture(scope="module")
def match():
    return sample_match()


@settings(max_examples=12)
@given(st.integers(0, 2**32), st.booleans())
def test_batch_cuts_and_restarts_change_no_alert(models, match, seed, is_rugby):
    rng = random.Random(seed)
    key, game = (RUGBY, match) if is_rugby else (KEY, super_bowl())
    events = messy([game.info, *game.events()[-70:]], rng)
    rules = with_rule("swing", key.league, change=0.04)
    whole, cut = Tablet(models, events, key, rules), Tablet(models, (), key, rules)
    while events:
        size = rng.choice((1, 1, 2, 9))
        cut.send(*events[:size])
        events = events[size:]
        if rng.random() < 0.2:
            cut.restart(rng)
    assert cut.stream == whole.stream
    assert whole.alerts

    deleted = {u["play"] for u in whole.stream if u["deleted"] and u["signal"] == "state"}
    newest = {}
    for alert in whole.alerts:
        is_taken_back = alert["withdrawn"] or alert["ended"]
        held = newest.get(alert["id"])
        assert (held and not held["withdrawn"]) or (alert["current"] and not is_taken_back)
        newest[alert["id"]] = alert
    standing = [a for a in newest.values() if not (a["withdrawn"] or a["ended"])]
    assert not deleted & {alert["play"] for alert in standing}
    assert sum(alert["kind"] == "decision" for alert in standing) <= 1
