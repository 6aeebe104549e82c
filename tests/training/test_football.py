import json

import polars as pl
import pytest

from engine.play_log import PlayLog
from models.artifacts import SHIPPED, load_artifact
from models.football import NEXT_SCORES
from tests.games import at, info, play
from tests.served import gainline, json_lines
from training.evaluation.plays import published
from training.evaluation.scores import win_snaps
from training.finished_games import finished_games
from training.football_examples import next_score_index, states_and_futures


def test_labels_follow_the_drive_and_stop_at_the_half():
    plays = [
        play(1, "punt", 2, 300, at((0, 0), "home", 4, 9, 70), at((0, 0), "away", 1, 10, 80)),
        play(
            2,
            "pass",
            2,
            290,
            at((0, 0), "away", 1, 10, 80),
            at((0, 0), "home", 1, 10, 20),
            turnover=True,
        ),
        play(3, "run", 2, 280, at((0, 0), "home", 1, 10, 20), yards=5),
        play(4, "run", 2, 240, at((0, 0), "home", 2, 5, 15), at((7, 0)), yards=15),
        play(5, "kickoff", 2, 230, at((7, 0), "home")),
        play(6, "field_goal", 3, 800, at((7, 0), "away", 4, 5, 15), at((7, 3))),
    ]
    futures = states_and_futures(PlayLog([info(), *plays]).steps)
    labels = [NEXT_SCORES[next_score_index(f, s.ball.attacker)] for s, f, snap in futures if snap]
    assert labels[::-1] == [
        *("touchdown_later", "touchdown_against", "touchdown_on_drive", "touchdown_on_play"),
        *("none", "field_goal"),
    ]


def test_the_shipped_card_holds_the_held_out_scores_that_the_model_must_reach():
    card = load_artifact(SHIPPED, "football").card
    scores = card.scores
    assert (card.seasons[-1], scores["trained_to"]) == (2024, 2020)
    assert scores["win_probability"]["log_loss"] <= 0.4531
    assert scores["win_probability_late_and_close"]["log_loss"] < 0.4471
    assert scores["next_score"]["log_loss"] <= 1.2773
    for down in range(1, 5):
        drive = scores["ex_try_set"][f"down_{down}"]
        assert drive["calibration_error"] < 0.015
        assert drive["log_loss"] < drive["logistic_log_loss"]
        assert abs(drive["mean_momentum_set"]) <= 0.005


def test_the_shipped_model_keeps_up_with_nflfastr_on_games_that_it_has_not_seen(data, models):
    path = data / "nfl/nflverse/full_layout_2025_weeks01-02.parquet"
    ours = published(list(finished_games([path], pytest.fail)), models)
    peer = pl.read_parquet(path).select(
        game="game_id", play=pl.col("play_id").cast(pl.Int64).cast(pl.String), peer="vegas_home_wp"
    )
    chances = pl.col("home_win", "peer")
    losses = -pl.when("home_won").then(chances).otherwise(1 - chances).log().mean()
    snaps = win_snaps(ours).join(peer, on=["game", "play"])
    our_loss, peer_loss = snaps.select(losses).row(0)
    assert snaps.height > 4000
    assert our_loss < peer_loss + 0.01


def test_a_user_can_train_on_their_own_files_and_run_the_result(data, tmp_path):
    seasons = [pl.read_parquet(data / f"nfl/pbp/pbp_{year}.parquet") for year in (2018, 2019)]
    pl.concat(seasons, how="diagonal_relaxed").filter(pl.col("week") <= 8).write_csv(
        tmp_path / "own.csv"
    )
    own = (tmp_path / "own.csv", "--out", tmp_path / "models", "--json")
    quick = ("--no-refit", "--effort", 0.05)
    card = json.loads(gainline("train", "football", *own, "--test-from", 2019, *quick).stdout)
    assert card["seasons"] == [2018]
    drive = card["scores"]["ex_try_set"]["all"]
    assert drive["log_loss"] < drive["logistic_log_loss"] < 0.55

    replay = gainline("replay", "samples", "--json", "--models", tmp_path / "models")
    states = [update for update in json_lines(replay.stdout) if update["signal"] == "state"]
    assert {state["game"] for state in states if state["in_sample"]} == {"2018111900"}
