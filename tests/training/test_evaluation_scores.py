from math import log, sqrt

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import t
from sklearn.linear_model import LogisticRegression

from engine.play_log import PlayLog
from replay.samples import sample_games
from tests.games import Subscriber, at, final, info, play, super_bowl, timeline
from training.evaluation import fourth_downs, logistic, scores
from training.evaluation.estimates import binary_scores, estimate, student_95
from training.evaluation.plays import NEXT_SCORE_COLUMNS, published
from training.finished_games import as_finished
from training.football_scores import football_scores


def finished(document):
    return as_finished(document.key.game, PlayLog(document.events()))


def test_binary_scores_are_those_worked_by_hand():
    rows = pl.DataFrame({"game": "a", "p": [0.81, 0.83, 0.2, 1.0], "y": [True, False] * 2})
    found = binary_scores(rows, "p", "y")
    assert found["log_loss"] == pytest.approx(-log(0.81 * 0.17 * 0.2 * 0.0001) / 4)
    assert found["brier"] == pytest.approx((0.19**2 + 0.83**2 + 0.8**2 + 1) / 4)
    assert found["calibration_error"] == pytest.approx((0.64 + 0.8 + 1) / 4)
    assert found["standard_error"] is None


@given(st.lists(st.floats(-5, 5), min_size=5, max_size=12), st.integers(1, 50))
def test_repeating_each_games_play_does_not_shrink_the_error(values, repeats):
    rows = pl.DataFrame({"game": range(len(values)), "x": values})
    found = estimate(pl.concat([rows] * repeats), pl.col("x"))
    error = np.std(values, ddof=1) / sqrt(len(values))
    assert found.standard_error == pytest.approx(error, abs=1e-9)
    reach = student_95(len(values) - 1) * error
    assert found.interval == pytest.approx((found.mean - reach, found.mean + reach), abs=1e-9)


@pytest.mark.parametrize("freedom", [4, 9, 31, 1000])
def test_intervals_widen_for_few_games_as_students_t_does(freedom):
    assert student_95(freedom) == pytest.approx(t.ppf(0.975, freedom), rel=0.004)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=6).filter(any))
def test_a_true_forecast_covers_80_percent_however_lumpy_its_margins(counts):
    ends = np.cumsum([0, *counts]) / sum(counts)
    rows = pl.DataFrame(
        {"margin_below": np.repeat(ends[:-1], counts), "margin_up_to": np.repeat(ends[1:], counts)}
    )
    covered = scores.margin_share_below(0.9) - scores.margin_share_below(0.1)
    assert rows.select(covered.mean()).item() == pytest.approx(0.8)


def test_the_table_holds_what_a_subscriber_hears(models):
    heard = timeline(Subscriber(models, super_bowl().events()).stream)
    snaps = scores.forecast_snaps(published([finished(super_bowl())], models))
    assert snaps.height > 130
    for row in snaps.iter_rows(named=True):
        before = heard[row["play"], "win_probability"]["before"]
        assert row["home_win"] == pytest.approx(before["home"] / (before["home"] + before["away"]))
        assert row["ex_try_set"] == heard[row["play"], "ex_try_set"]["value"]
        assert sum(row[name] for name in NEXT_SCORE_COLUMNS) == pytest.approx(1, abs=1e-4)


def test_the_margin_is_placed_for_the_side_with_the_ball(models):
    plays = [
        play(1, "run", 3, 600, at((0, 0), "home", 1, 10, 75)),
        play(2, "run", 3, 560, at((0, 0), "away", 1, 10, 75)),
    ]
    rout = as_finished("a", PlayLog([info(), *plays, final(90, 0)]))
    home, away = published([rout], models)["margin_below"]
    assert (home, away) == pytest.approx((1, 0), abs=1e-3)


def test_a_tie_counts_in_overtime_and_not_in_regulation(models):
    plays = [
        play(1, "run", 4, 30, at((3, 3), "home", 1, 10, 75)),
        play(2, "run", 5, 30, at((3, 3), "away", 1, 10, 75)),
    ]
    table = published([as_finished("a", PlayLog([info(), *plays, final(3, 3)]))], models)
    assert scores.win_probability(table)["all"]["rows"] == 0
    assert scores.next_score(table)["log_loss"] == pytest.approx(-log(table["next_none"][0]), 0.01)
    assert scores.overtime(table)["log_loss"] == pytest.approx(-log(table["tie"][1]))


def test_the_rival_is_a_logistic_regression_that_never_sees_the_game_it_scores():
    rng = np.random.default_rng(0)
    down, distance, spot = (rng.integers(1, top, 4000) for top in (5, 15, 100))
    plays = pl.DataFrame(
        {
            "game": np.arange(4000) % 20,
            "next_down": down,
            "next_distance": distance,
            "next_yards_to_goal": spot,
            "touchdown": rng.random(4000) < 0.8 - spot / 200 - down / 15,
        }
    )
    ours = logistic.with_rival_fitted_on_other_games(plays)["logistic"].to_numpy()
    inputs = np.column_stack([np.eye(4)[down - 1], distance, spot, np.log(distance), np.log(spot)])
    held = plays["game"].to_numpy() % 5 == 0
    fit = LogisticRegression(C=1e4, solver="newton-cholesky")
    fit.fit(inputs[~held], plays["touchdown"].to_numpy()[~held])
    assert ours[held] == pytest.approx(fit.predict_proba(inputs[held])[:, 1], abs=0.002)


def test_fourth_downs_count_clear_calls_and_real_choices():
    rows = pl.DataFrame(
        [
            ("go", 0.05, "pass", 0.04),
            ("go", 0.01, "punt", -0.03),
            ("go", 0.03, "penalty", 0.021),
            ("punt", -0.04, "punt", -0.05),
            ("field_goal", -0.01, "punt", 0.06),
            ("punt", -0.03, "run", 0.02),
        ],
        schema=["advice", "go_edge", "kind", "peer_go_edge"],
        orient="row",
    ).with_columns(game=pl.lit("a"))
    assert {k: (v["rows"], v["agrees"]) for k, v in fourth_downs.agreement(rows).items()} == {
        "all": (5, 3 / 5),
        "peer_goes": (3, 2 / 3),
        "peer_kicks": (2, 1 / 2),
    }
    assert {k: (v["rows"], v["followed"]) for k, v in fourth_downs.coaches(rows).items()} == {
        "all": (5, 2 / 5),
        "clear": (3, 2 / 3),
        "advised_go": (2, 1 / 2),
        "advised_punt": (2, 1 / 2),
        "advised_field_goal": (1, 0),
    }


def test_the_card_keeps_its_shape(models):
    *train, test = map(finished, sample_games())
    card = football_scores(train, [test], models)
    assert (card["trained_to"], card["tested_on"]) == (2017, [2018])
    brief = ["rows", "log_loss", "calibration_error"]
    for name in ("", "_late_and_close", "_without_spread"):
        assert list(card[f"win_probability{name}"]) == brief
    assert card["win_probability"] != card["win_probability_without_spread"]
    assert list(card["ex_try_set"]["down_4"]) == [*brief, "logistic_log_loss", "mean_momentum_set"]
