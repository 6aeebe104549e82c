"""An operator's fixes, and games entered by hand."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.events import FootballFix, GameStatus
from engine.rugby.events import RugbyFix, RugbyPlay
from engine.wire import GameKey, RefusedError, decode
from tests.games import (
    PLAY_SIGNALS,
    Subscriber,
    at,
    final,
    info,
    play,
    signals_in,
    super_bowl,
    timeline,
    value_of,
)

COLLEGE, RUGBY = GameKey("cfb", "game"), GameKey("nrl", "game")
RUN = play(1, "run", 4, 200, at((20, 17), "away", 1, 10, 60), yards=4)
NEXT = play(2, "pass", 4, 170, at((20, 17), "away", 2, 6, 56), yards=12)


def fix(what, revision=1, kind=FootballFix, **fields):
    return kind(what=what, revision=revision, **fields)


def score(home, away, revision=1, kind=FootballFix):
    return fix("score", revision, kind, home_score=home, away_score=away)


def by_hand(period, clock_s, points, revision=1, kind=FootballFix, **fields):
    home, away = points
    fields |= {"period": period, "clock_s": clock_s, "home_score": home, "away_score": away}
    return fix("situation", revision, kind, **fields)


def points(state, prefix=""):
    return state[f"{prefix}home_score"], state[f"{prefix}away_score"]


def present(subscriber):
    return {signal: value_of(update) for signal, update in subscriber.latest.items()}


def test_a_spread_revises_every_play_as_the_feeds_own_would(models):
    fixed = Subscriber(models, [info(spread=-3), RUN, NEXT, fix("spread", spread=7)])
    fixed.send(replace(info(spread=-4), revision=9))
    told = timeline(Subscriber(models, [info(spread=7), RUN, NEXT]).stream)
    for key, value in timeline(fixed.stream).items():
        assert value == told[key] | ({"fixed": ["spread"]} if key[1] == "state" else {})
    assert (fixed.state["spread"], fixed.state["play"]) == (7, "2")
    fixed.send(fix("spread", 2, released=True))
    assert (fixed.state["spread"], fixed.state["fixed"]) == (-4, [])


def test_a_spread_needs_no_game_event(models):
    game = Subscriber(models, [fix("spread", spread=10)])
    assert (game.chances["prior"], game.state["status"]) == ("spread", "scheduled")
    assert game.chances["home"] > 0.7


def test_a_score_sticks_changes_every_signal_and_leaves_the_plays(models):
    game = Subscriber(models, [info(spread=0), RUN, score(20, 24), NEXT])
    right = replace(NEXT, before=at((20, 24), "away", 2, 6, 56), after=at((20, 24)))
    told = Subscriber(models, [info(spread=0), right])
    assert (points(game.state), points(game.state, "feed_")) == ((20, 24), (20, 17))
    assert (game.state["fixed"], game.state["yards_to_goal"]) == (["score"], 44)
    for signal, field in (("win_probability", "added"), ("scoreline", "mean"), ("gain", "mean")):
        assert game.latest[signal][field] == told.latest[signal][field]
    plain = Subscriber(models, [info(spread=0), RUN, NEXT])
    assert timeline(game.stream) == timeline(plain.stream)
    game.send(fix("score", 2, released=True))
    assert present(game) == present(plain)


def test_timeouts_that_read_three_all_game_can_be_set(models):
    kneel = play(
        1, "kneel", 4, 100, at((20, 17), "home", 1, 10, 60), at((20, 17), "home", 1, 10, 60)
    )
    game = Subscriber(models, [info(), kneel], COLLEGE)
    with_three = game.chances["home"]
    game.send(fix("timeouts", away_timeouts=0))
    assert (game.state["home_timeouts"], game.state["away_timeouts"]) == (3, 0)
    assert game.state["feed_home_score"] is None
    assert game.chances["home"] > max(with_three + 0.02, 0.99)


def test_a_game_with_no_feed_works_by_hand(models):
    ball = {"possession": "away", "down": 4, "distance": 1, "yards_to_goal": 40}
    game = Subscriber(models, [by_hand(3, 400, (10, 7), **ball)])
    typed = signals_in(models, period=3, clock_s=400, home_score=10, away_score=7, **ball)
    assert set(PLAY_SIGNALS) <= set(game.latest)
    assert game.chances["home"] == typed["win_probability"].home
    assert game.latest["decision"]["advice"] == "go"
    assert (game.state["period"], game.state["clock_s"], game.state["down"]) == (3, 400, 4)
    assert (game.state["status"], game.state["feed_home_score"]) == ("in_progress", None)
    game.send(by_hand(2, None, (10, 7), 2, status="halftime"))
    assert game.state["status"] == "halftime"
    game.send(by_hand(4, None, (10, 10), 3, status="final"))
    assert (game.state["status"], game.state["flags"][-1]) == ("in_progress", "final_disputed")
    game.send(by_hand(4, None, (10, 13), 4, status="final"))
    assert (game.state["status"], game.chances["away"]) == ("final", 1)


def test_a_situation_holds_when_the_feed_comes_back_and_says_so(models):
    game = Subscriber(models, [info(), RUN, by_hand(4, 180, (20, 17), possession="away")])
    held = game.chances["home"]
    assert "feed_ahead" not in game.state["flags"]
    game.send(NEXT, final(20, 24))
    assert (game.chances["home"], game.state["status"]) == (held, "in_progress")
    assert "feed_ahead" in game.state["flags"]
    assert points(game.state, "feed_") == (20, 24)
    game.send(fix("situation", 2, released=True))
    assert (game.state["status"], game.chances["away"], game.state["fixed"]) == ("final", 1, [])


def test_the_later_of_a_score_and_a_situation_gives_the_score(models):
    game = Subscriber(models, [score(3, 0, 2), by_hand(1, 500, (0, 0), 1)])
    assert points(game.state) == (3, 0)
    game.send(by_hand(1, 400, (3, 7), 3))
    assert (points(game.state), game.state["fixed"]) == ((3, 7), ["score", "situation"])


def ending(fed):
    last = play(1, "run", 4, 5, at(fed, "home", 1, 10, 60), yards=1)
    return [info(), last, play(2, "period_end", 4, 0, after=at(fed))]


@pytest.mark.parametrize("said_final", [False, True])
def test_at_the_end_the_fixed_score_decides(models, said_final):
    def after(fed, fixed):
        return Subscriber(models, [*ending(fed), *[final(*fed)] * said_final, score(*fixed)])

    for fed in ((20, 17), (20, 20)):
        won = after(fed, (20, 21))
        assert (won.state["status"], won.chances["away"]) == ("final", 1)
    level = after((20, 17), (20, 20))
    assert level.state["status"] == "in_progress"
    assert 0.3 < level.chances["home"] < 0.7


def test_a_level_score_reopens_an_overtime_that_the_feed_had_ended(models):
    kick = play(1, "run", 5, 400, at((20, 20), "home", 1, 5, 5), at((26, 20)), yards=5)
    game = Subscriber(models, [info(2016), kick])
    assert game.state["status"] == "final"
    game.send(score(20, 20))
    assert (game.state["status"], game.state["phase"]) == ("in_progress", None)
    assert 0.2 < game.chances["home"] < 0.7


def test_overtime_by_hand_takes_or_guesses_the_possession(models):
    ball = {"possession": "home", "down": 1, "distance": 10, "yards_to_goal": 25}
    opening, answer = (
        Subscriber(models, [by_hand(6, None, (30, 30), overtime_possession=n, **ball)], COLLEGE)
        for n in (3, 4)
    )
    assert opening.chances["home"] < 0.6 < 0.75 < answer.chances["home"]
    assert (answer.state["overtime"], answer.state["clock_s"]) == (2, None)
    guessed = Subscriber(models, [by_hand(6, None, (30, 37), **ball)], COLLEGE)
    assert "overtime_guessed" in guessed.state["flags"]
    assert 0.1 < guessed.chances["home"] < 0.4


def test_a_live_fix_never_wipes_a_replay(models):
    game = Subscriber(models, [replace(RUN, mode="replay", run="r"), score(0, 0)])
    assert "give its fix" in game.refused[0]
    game.send(replace(score(0, 3), mode="replay"))
    assert (points(game.state), game.state["run"]) == ((0, 3), "r")


def test_rugby_league_takes_a_spread_a_score_and_a_situation(models):
    tackle = RugbyPlay(
        id="1", order=1, revision=0, kind="tackle", period=2, clock_s=600, team="home",
        tackle=2, x=60, home_score=12, away_score=12,
    )  # fmt: skip
    game = Subscriber(models, [tackle], RUGBY)
    level = game.chances["home"]
    game.send(fix("spread", 1, RugbyFix, spread=-12))
    assert game.chances["home"] < level
    game.send(score(24, 12, 1, RugbyFix))
    assert game.chances["home"] > 0.9
    assert (game.state["tackle"], game.state["feed_home_score"]) == (2, 12)
    game.send(by_hand(2, 60, (12, 18), 2, RugbyFix, possession="home", tackle=5, x=90))
    assert (game.state["clock_s"], game.state["spread"], points(game.state)) == (60, -12, (12, 18))
    assert game.latest["decision"]["situation"] == "last_tackle"
    game.send(by_hand(2, None, (12, 18), 3, RugbyFix, status="final"))
    assert (game.state["status"], game.chances["away"]) == ("final", 1)


@pytest.mark.parametrize(
    ("league", "fields", "reason"),
    [
        ("nfl", {"what": "score", "home_score": 3}, "needs `away_score`"),
        ("nfl", {"what": "spread", "spread": 3, "home_score": 3}, "takes no `home_score`"),
        ("nfl", {"what": "timeouts"}, "needs `home_timeouts` or"),
        ("nfl", {"what": "situation", "period": 1}, "needs `clock_s`"),
        ("nfl", {"what": "situation", "period": 5, "down": 1}, "needs `possession`"),
        ("nfl", {"what": "clock"}, "what"),
        ("nrl", {"what": "timeouts"}, "no timeouts"),
        ("nrl", {"what": "situation", "period": 5, "x": 1}, "`tackle` and `x`"),
    ],
)
def test_a_fix_that_makes_no_sense_is_refused_with_the_reason(league, fields, reason):
    scores = {"home_score": 0, "away_score": 0} if fields["what"] == "situation" else {}
    payload = json.dumps({"type": "fix", "revision": 1} | scores | fields).encode()
    with pytest.raises(RefusedError, match=reason):
        decode(f"gainline/feed/{league}/game", payload)


def any_fix(rng):
    revision, fixed = rng.randrange(4), (rng.choice((0, 7, 28)), rng.choice((0, 7, 28, 34)))
    ball = rng.choice(
        (
            {},
            {"possession": "home", "phase": rng.choice(("try", "kickoff", "scrimmage"))},
            {"possession": "away", "down": rng.randint(1, 4), "distance": 1, "yards_to_goal": 30},
        )
    )
    status = rng.choice((None, None, "halftime", "delayed", "final"))
    return rng.choice(
        (
            fix("spread", revision, spread=rng.randint(-9, 9)),
            score(*fixed, revision),
            fix("timeouts", revision, home_timeouts=rng.randint(0, 3)),
            by_hand(
                rng.randint(1, 7), rng.choice((0, 30, 900)), fixed, revision, status=status, **ball
            ),
            fix(rng.choice(("spread", "score", "timeouts", "situation")), revision, released=True),
        )
    )


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_with_fixes_the_game_depends_only_on_the_set_of_events(models, seed):
    rng, game = random.Random(seed), super_bowl()
    key, end = rng.choice((GameKey("nfl", "game"), COLLEGE)), rng.choice((6, 95, 178, 190))
    statuses = [game.status, GameStatus(revision=0, status="delayed", home_score=40, away_score=40)]
    events = [game.info, *game.plays[end - 6 : end], *rng.sample(statuses, rng.randint(0, 1))]
    events += [any_fix(rng) for _ in range(rng.randint(1, 5))]
    whole, shuffled = Subscriber(models, events, key), Subscriber(models, (), key)
    for event in rng.sample(events * 2, 2 * len(events)):
        if shuffled.send(event) and rng.random() < 0.2:
            shuffled.restart(rng)
    assert timeline(shuffled.stream) == timeline(whole.stream)
    assert present(shuffled) == present(whole)
    chances = [whole.chances[side] for side in ("home", "away", "tie")]
    assert sum(chances) == pytest.approx(1)
    assert (max(chances) == 1) == (whole.state["status"] == "final")
