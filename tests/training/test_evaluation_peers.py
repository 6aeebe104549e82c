import json
from math import log

import polars as pl
import pytest

from engine.play_log import PlayLog
from replay.files import InputError
from tests.games import at, final, info, play
from training.evaluation.league import League
from training.evaluation.peers import read_peers
from training.evaluation.schedule import Schedule
from training.finished_games import as_finished


def saved(tmp_path, text, name="peer.csv"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


def chances(peer):
    return dict(peer.select("play", "home_win").rows())


@pytest.fixture
def league(models):
    plays = [
        play(1, "kickoff", 1, 900, at((0, 0), "away")),
        play(2, "run", 1, 890, at((0, 0), "home", 1, 10, 75)),
        play(3, "run", 1, 850, at((0, 0), "away", 1, 10, 75)),
        play(4, "run", 1, 810, at((0, 0), "away", 2, 10, 75)),
    ]
    league = League("nfl", models)
    league.add(as_finished("g", PlayLog([info(), *plays, final(7, 0)])))
    return league


@pytest.fixture
def summary(tmp_path):
    rows = [
        {"id": f"40{id}", "sequenceNumber": number, "period": {"number": 1}, "type": {"id": kind}}
        for id, number, kind in (("1", "1", 53), ("2", "2", 5), ("3", "3", 21), ("4", "9", 5))
    ]
    after = [("401", 0.6, 0), ("402", 0.7, 0), ("402", 0.7, 0), ("403", 0.4, 0.2), ("404", 1, 0)]
    document = {
        "header": {"id": "40", "season": {"year": 2022}, "competitions": []},
        "pickcenter": [],
        "drives": {"previous": [{"plays": rows}]},
        "winprobability": [],
        "espnWP": [{"playId": i, "homeWinPercentage": h, "tiePercentage": t} for i, h, t in after],
    }
    return saved(tmp_path, json.dumps(document), "40.json")


def test_a_chance_for_the_ball_is_turned_to_home_and_each_sides_gaps_are_counted(league, tmp_path):
    rows = "game_id,play_id,vegas_wp\ng,1,.5\ng,2,.8\ng,3,.4\ng,99,.5\nother,2,.1\n"
    peers = read_peers([saved(tmp_path, rows)], [], pytest.fail)
    found = league.evaluate(peers, False).scores["peers"]["nflfastR"]["win_probability"]
    assert (found["all"]["rows"], found["peer_lacks"], found["model_lacks"]) == (2, 1, 1)
    loss = found["all"]["log_loss"]
    assert loss["peer"] == pytest.approx(-log(0.8 * 0.6) / 2)
    assert loss["difference"] == pytest.approx(loss["model"] - loss["peer"])


@pytest.mark.parametrize(("shared", "rows"), [(False, [2, 2]), (True, [1, 1])])
def test_peers_can_be_held_to_the_snaps_that_all_have(league, tmp_path, shared, rows):
    paths = [
        saved(tmp_path, f"game,play,home_win\ng,2,.5\ng,{other},.5\n", f"{other}.csv")
        for other in (3, 4)
    ]
    found = league.evaluate(read_peers(paths, [], pytest.fail), shared).scores["peers"]
    assert [each["win_probability"]["all"]["rows"] for each in found.values()] == rows


def test_espns_chance_at_a_snap_is_the_one_after_the_row_before(summary):
    assert chances(read_peers([summary], [], pytest.fail)["ESPN"]) == {"402": 0.6, "404": 0.5}


def test_sportsdataverse_is_joined_by_sequence_number_where_that_is_not_the_id(summary, tmp_path):
    rows = (
        "game_id,sequenceNumber,home_wp_before,scrimmage_play\n"
        "40,1,.1,false\n40,2,.2,true\n40,9,.3,true\n"
    )
    peers = read_peers([saved(tmp_path, rows)], [summary], pytest.fail)
    assert chances(peers["sportsdataverse"]) == {"402": 0.2, "404": 0.3}


def test_nfl4ths_points_become_a_chance(tmp_path):
    path = saved(tmp_path, "game_id,play_id,go_boost\ng,2,-3.5\n")
    assert read_peers([path], [], pytest.fail)["nfl4th"]["go_edge"].to_list() == [-0.035]


def test_seven_zeros_are_no_forecast_of_the_next_score(league, tmp_path):
    rows = (
        "game_id,play_id,td_prob,fg_prob,safety_prob,opp_td_prob,opp_fg_prob,opp_safety_prob,"
        "no_score_prob\ng,2,.3,.2,0,.1,.15,0,.25\ng,3,0,0,0,0,0,0,0\n"
    )
    peers = read_peers([saved(tmp_path, rows)], [], pytest.fail)
    found = league.evaluate(peers, False).scores["peers"]["nflfastR"]["next_score"]
    assert (found["rows"], found["log_loss"]["peer"]) == (1, pytest.approx(-log(0.25)))


def test_a_table_from_a_spreadsheet_reads_as_a_clean_one(tmp_path):
    path = saved(tmp_path, "My model\n\nGame;Play;Home Win\ng;2,0;0,75\n;;\ng;3;0,5\ng;3;0,5\n")
    assert chances(read_peers([path], [], pytest.fail)[str(path)]) == {"2": 0.75, "3": 0.5}


def test_ids_with_thousands_marks_are_the_same_ids(tmp_path):
    path = saved(tmp_path, 'game,play,home_win\ng,"2,690",0.1\ng,"2,000",0.2\ng,55,0.3\n')
    found = chances(read_peers([path], [], pytest.fail)[str(path)])
    assert found == {"2690": 0.1, "2000": 0.2, "55": 0.3}


def test_a_bad_row_costs_only_itself(tmp_path):
    path = saved(tmp_path, "game,play,home_win\ng,1,1.5\ng,2,.5\ng,2,.6\ng,,.5\ng,3,.7\n")
    problems = []
    assert chances(read_peers([path], [], problems.append)[str(path)]) == {"3": 0.7}
    causes = ("row 1: home_win is 1.5", "want of game or play", "two different forecasts")
    assert all(cause in problem for cause, problem in zip(causes, problems, strict=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("game,play,home_win\ng,1,55\ng,2,0.9\ng,3,70\n", "divide them by 100"),
        ("game,play,chance\ng,1,.5\n", "no column of predictions"),
        ("game,home_win\ng,.5\n", "needs: play"),
        ("game,play,home_win\n", "holds no peer's predictions"),
    ],
)
def test_an_unusable_peer_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_peers([saved(tmp_path, text)], [], pytest.fail)


def test_the_schedule_links_plays_both_ways(tmp_path):
    schedule = Schedule(saved(tmp_path, "game_id,espn\nA,40\nB,41\n"), pytest.fail)
    peer = pl.DataFrame({"game": ["A", "41"], "play": ["55", "4176"]})
    assert schedule.under_both_ids(peer).rows()[2:] == [("40", "4055"), ("B", "76")]
