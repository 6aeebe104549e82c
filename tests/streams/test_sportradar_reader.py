import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replay.nflverse import PlayByPlay
from replay.tables import open_table
from streams.documents import DocumentError
from streams.sportradar.play_by_play import is_sportradar, read_play_by_play
from tests.games import Subscriber
from tests.sportradar_server import (
    bal_cin,
    capture,
    document_with,
    entries_of,
    scoring_drives,
    under_review,
)


def read(document, report=pytest.fail, league=None):
    return read_play_by_play(json.dumps(document).encode(), report, league)


def with_text(document, words):
    return next(play for play in document.plays if words in play.text)


def points(play):
    before, after = play.before, play.after
    return after.home_score - before.home_score, after.away_score - before.away_score


@pytest.fixture(scope="module")
def game(data):
    return bal_cin(data)


@pytest.fixture(scope="module")
def entries(game):
    return entries_of(game)


def test_every_snaps_situation_equals_nflverses(data, game, entries):
    table = PlayByPlay(open_table(data / "nfl" / "pbp" / "pbp_2018.parquet"), pytest.fail)
    theirs = {play.id: play for play in table.game("2018_02_BAL_CIN").plays if play.before}
    league_id = {entry["id"]: entry["reference"] for entry in entries}
    ours = {league_id[play.id]: play for play in read(game).plays if play.before}
    assert list(ours) == list(theirs)
    names = ("kind", "period", "clock_s", "before", "home_timeouts", "away_timeouts", "turnover")
    differences = [
        (name, getattr(play, name), getattr(theirs[play_id], name))
        for play_id, play in ours.items()
        for name in (*names, "yards", "clock_stopped")
        if getattr(play, name) != getattr(theirs[play_id], name)
    ]
    assert len(ours) == 197
    # Sportradar's own text says "-8 yards" of the first, and nothing of the sideline in the second.
    assert differences == [("yards", -8, -7), ("clock_stopped", False, True)]


def test_a_real_game_ends_on_its_score_with_no_flag(game, models):
    document = read(game)
    subscriber = Subscriber(models, document.events())
    assert document.key.league == "nfl"
    assert (subscriber.state["home_score"], subscriber.state["away_score"]) == (34, 23)
    assert subscriber.chances["home"] == 1
    flags = {flag for update in subscriber.stream for flag in update.get("flags", ())}
    assert not flags & {"score_fell", "score_jumped"}


def test_no_play_depends_on_a_later_one(game, entries):
    whole = read(game).plays
    for stop in range(2, len(entries), 9):
        early = read(document_with(game, entries[:stop])).plays
        assert early == whole[: len(early)]


def test_the_points_of_missing_plays_go_to_no_other_play(game, entries):
    whole = {play.id: play for play in read(game).plays}
    for index in [index for index, entry in enumerate(entries) if entry.get("scoring_play")]:
        for start in (index, index - 1):
            plays = read(document_with(game, entries[:start] + entries[index + 1 :])).plays
            assert all(points(play) == points(whole[play.id]) for play in plays if play.before)


def test_the_2022_shape(data):
    document = read(document_with(*scoring_drives(data, "2022w17_SF_LV_final_ot")))
    touchbacks = [play for play in document.plays if "Touchback" in play.text]
    assert [play.after.yards_to_goal for play in touchbacks] == [75] * 6
    kneel, winner = document.plays[-2:]
    assert (kneel.kind, kneel.period, kneel.home_timeouts) == ("kneel", 5, 2)
    assert (winner.kind, points(winner)) == ("field_goal", (0, 3))
    # The feed left this touchdown's end situation at second down on the 2.
    assert with_text(document, "B.Aiyuk for 2 yards").after.down is None


def test_a_return_touchdown_and_a_lost_challenge(data):
    document = read(document_with(*scoring_drives(data, "2022w17_MIA_NE_midgame_q4")))
    pick_six = with_text(document, "INTERCEPTED")
    assert (pick_six.turnover, points(pick_six)) == (True, (6, 0))
    index = document.plays.index(with_text(document, "Miami challenged"))
    assert [play.away_timeouts for play in document.plays[index : index + 2]] == [3, 2]


def test_a_touchback_with_two_possible_spots_is_unknown(data):
    header, plays = scoring_drives(data, "2022w17_SF_LV_midgame_q1")
    header["summary"]["season"]["year"] = 2025
    assert read(document_with(header, plays)).plays[0].after.yards_to_goal is None
    plays[0]["description"] = "Kicks 65 yards from SF 35 to end zone, Touchback to the LV 35."
    assert read(document_with(header, plays)).plays[0].after.yards_to_goal == 65


def test_a_play_under_review_states_no_statistics_and_is_no_penalty(game, entries):
    interception = next(entry for entry in entries if "INTERCEPTED" in entry["description"])
    (play,) = read(document_with(game, [under_review(interception)])).plays
    assert (play.kind, play.under_review, play.yards, play.turnover) == ("pass", True, None, False)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Timeout #2 by BLT at 00:36.", (3, 1)),
        ("Timeout #5 by CIN.", (0, 3)),
        ("Timeout Cincinnati, clock 08:10", (2, 3)),
        ("Timeout #1 by XYZ at 00:36.", (None, None)),
        ("Two-Minute Warning", (3, 3)),
    ],
)
def test_timeouts(game, entries, text, left):
    row = entries[0] | {"event_type": "timeout", "description": text}
    play = read(document_with(game, [row, entries[1]])).plays[-1]
    assert (play.home_timeouts, play.away_timeouts) == left


def test_college_timeouts_are_unknown_until_the_feed_lists_one(game):
    plays = read(game, league="cfb").plays
    first = next(index for index, play in enumerate(plays) if play.kind == "timeout")
    assert {play.home_timeouts for play in plays[:first]} == {None}
    assert (plays[first + 1].home_timeouts, plays[first + 1].away_timeouts) == (2, 3)


def test_college_overtime_has_no_clock(game, entries):
    summary = game["summary"]
    teams = {side: summary[side] | {"name": "Bearcats"} for side in ("home", "away")}
    periods = [
        {"period_type": "overtime", "number": number, "pbp": [entries[number + 1]]}
        for number in (1, 2)
    ]
    document = read(game | {"summary": summary | teams, "periods": periods})
    assert document.key.league == "cfb"
    assert [(play.period, play.clock_s) for play in document.plays] == [(5, None), (6, None)]


@settings(max_examples=150)
@given(st.data())
def test_an_odd_play_costs_only_itself(game, entries, data):
    odd = dict(entries[3])
    value = data.draw(st.sampled_from([None, -1, 10**30, 1e300, "", "nan", "x" * 3000, [], {}]))
    odd[data.draw(st.sampled_from(sorted(set(odd) - {"period"})))] = value
    plays = read(document_with(game, [*entries[1:3], odd, *entries[4:6]]), [].append).plays
    others = read(document_with(game, entries[1:6])).plays
    assert [play for play in others if play.id != entries[3]["id"] and play not in plays] == []


def test_unusable_documents_say_why(data):
    whole = capture(data, "nfl_2018_BAL_CIN_final_pbp.json.gz")
    boxscore = capture(data, "nfl_2022w17_SF_LV_midgame_q1_boxscore.json.gz")
    assert [is_sportradar(content) for content in (whole, boxscore, b"{}")] == [True, True, False]
    for content, cause in [
        (boxscore, "boxscore"),
        (whole[:9999], "truncated"),
        (b'{"id": "1"}', "summary"),
        (b'{"a":' * 100_000, "not a whole"),
    ]:
        with pytest.raises(DocumentError, match=cause):
            read_play_by_play(content, pytest.fail)
