"""Sets, tackles and the end of a match, by each season's rules."""

import json

import pytest

from engine.wire import RefusedError, decode
from tests.games import final
from tests.rugby import Match


def fields(state, *names):
    return tuple(state[name] for name in names)


def test_bare_tackles_are_counted_into_sets(models):
    match = Match(models)
    state = match.tackles("home", 10, 20, 28, 41, 50)
    assert fields(state, "set", "tackle", "possession", "metres") == (1, 5, "home", 9)
    state = match.tackles("away", 15)
    assert fields(state, "set", "tackle", "back_to_back", "metres") == (2, 1, False, None)


def test_a_seventh_tackle_is_taken_for_a_new_set_and_flagged(models):
    state = Match(models).tackles("home", 10, 20, 30, 40, 50, 60)
    assert fields(state, "set", "tackle", "back_to_back") == (2, 1, True)
    assert "tackle_guessed" in state["flags"]


@pytest.mark.parametrize(
    ("season", "x", "tackle", "penalties"),
    [(2019, 60, 1, 1), (2021, 15, 0, 0), (2023, 30, 1, 1), (2023, 45, 0, 0), (2026, 30, 0, 0)],
)
def test_a_ruck_infringement_is_six_again_or_a_penalty(models, season, x, tackle, penalties):
    match = Match(models, season)
    match.tackles("home", x - 9, x)
    match.play("ruck_infringement", "home")
    state = match.tackles("home", x + 8)
    assert fields(state, "set", "back_to_back") == (2, True)
    assert fields(state, "tackle", "home_penalties") == (tackle, penalties)


@pytest.mark.parametrize(
    ("season", "knock_on", "tackle"),
    [(2013, False, 1), (2014, False, 0), (2025, True, 0), (2026, True, 1)],
)
def test_a_twenty_metre_restart_has_a_zero_tackle(models, season, knock_on, tackle):
    match = Match(models, season)
    match.tackles("away", 92)
    match.play("error" if knock_on else "attacking_kick", "away")
    match.play("twenty_metre_restart", "home")
    assert fields(match.tackles("home", 29), "set", "tackle") == (2, tackle)


def test_a_drop_out_gives_a_set_back_to_back_and_a_kickoff_does_not(models):
    match = Match(models)
    match.tackles("home", 85)
    assert match.play("kick", "home")["phase"] == "kick"
    match.play("drop_out", "away")
    assert match.tackles("home", 70)["back_to_back"]
    assert match.play("try", "home", (4, 0))["phase"] == "conversion"
    assert match.latest["ex_try_set"]["value"] == 1
    match.play("conversion", "home", (6, 0))
    assert not match.tackles("home", 18)["back_to_back"]


def test_a_sin_bin_lasts_ten_minutes_across_half_time_and_costs_its_side(models):
    match = Match(models)
    match.play("clock", clock_s=130)
    level = match.chances["home"]
    match.play("sin_bin", "home")
    assert match.chances["home"] < level - 0.01
    match.play("send_off", "away")
    assert match.play("period_end")["status"] == "halftime"
    off = "home_players_off", "away_players_off"
    assert fields(match.play("clock", period=2, clock_s=1930), *off) == (1, 1)
    assert fields(match.play("clock", clock_s=1910), *off) == (0, 1)


def level_at_full_time(models, **about):
    match = Match(models, **about)
    match.play("clock", score=(12, 12), period=2, clock_s=10)
    match.play("period_end")
    return match


def test_the_first_score_of_golden_point_wins(models):
    match = level_at_full_time(models)
    assert match.play("clock", period=3, clock_s=300)["golden_point"]
    assert 0 < match.chances["tie"] < 0.3
    assert match.play("field_goal", "away", (12, 13), under_review=True)["status"] == "in_progress"
    assert match.chances["away"] < 0.7
    match = level_at_full_time(models)
    assert match.play("try", "away", (12, 16), period=3, clock_s=200)["status"] == "final"
    assert match.chances["away"] == 1


def test_ten_level_minutes_are_a_draw_but_not_in_a_final(models):
    for postseason, status, tie in ((False, "final", 1), (True, "in_progress", 0)):
        match = level_at_full_time(models, postseason=postseason)
        match.play("period_end", period=3)
        assert match.play("period_end", period=4)["status"] == status
        assert match.chances["tie"] == tie


def test_a_finals_extra_time_is_played_out(models):
    match = level_at_full_time(models, postseason=True)
    assert match.play("field_goal", "home", (13, 12), period=3, clock_s=200)["status"] != "final"
    assert 0.55 < match.chances["home"] < 0.9


def test_a_conversion_after_the_siren_keeps_the_match_open(models):
    match = Match(models)
    match.play("clock", score=(10, 15), period=2, clock_s=20)
    match.play("try", "home", (14, 15), clock_s=0)
    match.play("period_end")
    match.send(final(14, 15))
    assert "final_disputed" in match.state["flags"]
    assert match.chances["home"] == pytest.approx(0.768, abs=0.0002)


def test_a_two_point_field_goal_is_flagged_before_2021(models):
    for season, flagged in ((2020, True), (2021, False)):
        flags = Match(models, season).play("field_goal", "home", (2, 0))["flags"]
        assert ("against_rules" in flags) == flagged


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"x": None}, "needs `x`"),
        ({"team": None}, "needs `team`"),
        ({"x": 140}, r"\$.x"),
        ({"down": 1}, "down"),
    ],
)
def test_a_bad_tackle_is_refused_with_its_cause(change, reason):
    tackle = {"type": "play", "id": "1", "order": 1, "revision": 1, "kind": "tackle", "period": 1}
    tackle |= {"team": "home", "x": 30, "home_score": 0, "away_score": 0}
    assert decode("gainline/feed/nrl/a", json.dumps(tackle).encode())[1].x == 30
    with pytest.raises(RefusedError, match=reason):
        decode("gainline/feed/nrl/a", json.dumps(tackle | change).encode())
