import json
import subprocess
import sys

import pytest

from engine.wire import GameKey
from gainline.cli import main
from replay.messages import message_line
from tests.games import at, final, info, play


@pytest.fixture
def evaluate(capsys):
    def run(*arguments):
        assert main(["evaluate", *map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def recording(tmp_path):
    snap = play(1, "run", 1, 890, at((7, 0), "home", 1, 10, 75))
    fallen = play(2, "run", 1, 850, at((0, 0), "home", 2, 10, 75))
    games = {
        GameKey("nfl", "falls"): [info(2030), snap, fallen, final(7, 0)],
        GameKey("nfl", "unfinished"): [info(2030), snap],
        GameKey("nfl", "early"): [info(2010), snap, final(7, 0)],
        GameKey("cfb", "corrected"): [info(2031), snap, final(7, 0, 2), final(7, 7, 1)],
    }
    path = tmp_path / "games.jsonl"
    path.write_bytes(b"".join(message_line(k, e) for k, events in games.items() for e in events))
    return path


def test_leagues_are_scored_apart_and_every_game_is_accounted_for(evaluate, recording):
    found = evaluate(recording, "--season", "2029-30", "--season", 2031)
    assert found["left_out"] == {"no_final_score": 1, "other_season": 1}
    nfl, college = found["leagues"]["nfl"], found["leagues"]["cfb"]
    assert (nfl["games"], nfl["games_whose_score_falls"], nfl["games_in_sample"]) == (1, 1, 0)
    assert (college["games_tied"], college["win_probability"]["all"]["rows"]) == (0, 1)


def test_it_says_when_games_are_in_sample_and_when_there_is_nothing_to_score(recording, capsys):
    assert main(["evaluate", str(recording)]) == 0
    assert "IN SAMPLE: 1 of 2 games" in capsys.readouterr().out
    assert main(["evaluate", str(recording), "--season", "1999"]) == 2
    assert "left out: 4 of another season" in capsys.readouterr().err


def test_a_model_ties_with_its_own_replay_until_the_spread_is_hidden(evaluate, tmp_path):
    game, own = ("samples", "--game", "2017020500"), str(tmp_path / "own.csv")
    assert main(["replay", *game, "--out", own]) == 0
    same, blind = (
        evaluate(*game, "--peer", own, *more)["leagues"]["nfl"]["peers"][own]["win_probability"]
        for more in ([], ["--no-spread"])
    )
    assert (same["peer_lacks"], same["model_lacks"]) == (0, 0)
    assert same["all"]["log_loss"]["difference"] == 0 != blind["all"]["log_loss"]["difference"]


def test_scoring_needs_no_training_library(recording):
    code = (
        "import sys; from gainline.cli import main; assert main(sys.argv[1:]) == 0; "
        "assert not {'jax', 'scipy', 'sklearn', 'matplotlib'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, "evaluate", recording], capture_output=True)
    assert done.returncode == 0, done.stderr


def test_plots_are_drawn_whatever_the_peer_is_called(evaluate, recording, tmp_path):
    peer = tmp_path / "$\\bad{$.csv"
    peer.write_text("game,play,home_win\nearly,1,0.5\n")
    evaluate(recording, "--season", 2010, "--peer", peer, "--plots", tmp_path / "plots")
    drawn = {path.name: path.read_bytes()[:4] for path in (tmp_path / "plots").iterdir()}
    names = ("win_probability", "ex_try_set", "next_score", "margin")
    assert drawn == {f"nfl_{name}.png": b"\x89PNG" for name in names}


def test_nflfastr_scores_as_its_own_columns_say(evaluate, data):
    path = data / "nfl/nflverse/full_layout_2025_weeks01-02.parquet"
    peer = evaluate(path, "--peer", path)["leagues"]["nfl"]["peers"]["nflfastR"]
    for found, rows, loss in (
        (peer["win_probability"]["all"], 4594, 0.4608),
        (peer["next_score"], 4593, 1.2756),
    ):
        assert (found["rows"], round(found["log_loss"]["peer"], 4)) == (rows, loss)


def test_a_schedule_pairs_an_espn_game_with_nflverse_and_gives_it_a_spread(evaluate, data):
    nflverse = data / "nfl/nflverse/full_layout_2025_weeks01-02.parquet"
    found = evaluate(
        *(data / "nfl/espn/summary/401772510.json.gz", nflverse, "--peer", nflverse),
        *("--game", "401772510", "--game", "2025_01_DAL_PHI"),
        *("--schedule", data / "nfl/nflverse_schedules_1999_2026.parquet"),
    )
    nfl = found["leagues"]["nfl"]
    assert (found["left_out"], nfl["games_without_spread"]) == ({"repeated": 1}, 0)
    paired = nfl["peers"]["nflfastR"]["win_probability"]["all"]["rows"]
    assert paired == nfl["win_probability"]["all"]["rows"] > 120
