"""The peer's two xgboost models, of nflfastR's size, fitted here on one season."""

from math import exp

import numpy as np
import polars as pl
import xgboost

WIN_ROUNDS, POINTS_ROUNDS, DEPTH = 534, 525, 5
_NEXT_SCORES = {-6: 0, -3: 1, -2: 2, 0: 3, 2: 4, 3: 5, 6: 6}


def features(home, period, clock_s, lead, down, distance, spot, timeouts, their_timeouts, spread):
    """Of one snap, or of arrays of them, for the side with the ball."""
    game_s = clock_s + 900 * (4 - period) * (period < 4)
    half_s = clock_s + 900 * (period % 2) * (period < 4)
    fading = exp(1) ** (-4 * (3600 - game_s) / 3600)
    return (
        *(home, half_s, game_s, lead, lead / fading, spread * fading),
        *(down, distance, spot, timeouts, their_timeouts, period),
    )


def snaps_of(path):
    """A season's snaps as Gainline's `predict` takes them, with how each game and half went."""
    is_home = pl.col("posteam") == pl.col("home_team")

    def of_home(ours, theirs, home=True):
        return pl.when(is_home == home).then(ours).otherwise(theirs)

    scores, timeouts = (
        ("posteam_score", "defteam_score"),
        ("posteam_timeouts_remaining", "defteam_timeouts_remaining"),
    )
    margin = pl.col("home_score") - pl.col("away_score")
    change = (margin.shift(-1) - margin).over("game_id", "half")
    return (
        pl.read_parquet(path)
        .filter(pl.col("qtr") <= 4)
        .select(
            "game_id",
            "down",
            "season",
            "result",
            half="game_half",
            distance=pl.min_horizontal("ydstogo", "yardline_100"),
            yards_to_goal="yardline_100",
            period="qtr",
            clock_s="quarter_seconds_remaining",
            possession=pl.when(is_home).then(pl.lit("home")).otherwise(pl.lit("away")),
            home_score=of_home(*scores),
            away_score=of_home(*scores, home=False),
            home_timeouts=of_home(*timeouts).clip(0, 3),
            away_timeouts=of_home(*timeouts, home=False).clip(0, 3),
            spread="spread_line",
            total="total_line",
        )
        .drop_nulls()
        .filter(pl.col("distance") > 0)
        .with_columns(
            next_score=change.replace(0, None).backward_fill().over("game_id", "half").fill_null(0)
        )
    )


def feature_rows(snaps):
    column = {name: snaps[name].to_numpy() for name in snaps.columns}
    home = column["possession"] == "home"
    sign, timeouts = 2 * home - 1, (column["home_timeouts"], column["away_timeouts"])
    rows = features(
        home,
        column["period"].astype(float),
        column["clock_s"].astype(float),
        sign * (column["home_score"] - column["away_score"]),
        *(column[name] for name in ("down", "distance", "yards_to_goal")),
        np.where(home, *timeouts),
        np.where(~home, *timeouts),
        sign * column["spread"],
    )
    return np.column_stack(rows).astype(np.float32)


def fit(path, folder):
    snaps = snaps_of(path)
    rows, sign = feature_rows(snaps), np.where(snaps["possession"] == "home", 1, -1)
    points = np.clip(sign * snaps["next_score"].to_numpy(), -6, 6)
    for name, rounds, label, settings in [
        (
            "win",
            WIN_ROUNDS,
            sign * snaps["result"].to_numpy() > 0,
            {"objective": "binary:logistic"},
        ),
        (
            "points",
            POINTS_ROUNDS,
            [_NEXT_SCORES.get(each, 3) for each in points],
            {"objective": "multi:softprob", "num_class": 7},
        ),
    ]:
        settings |= {"max_depth": DEPTH, "eta": 0.025, "subsample": 0.8, "nthread": 1}
        xgboost.train(settings, xgboost.DMatrix(rows, label), rounds).save_model(
            folder / f"{name}.ubj"
        )


def load(folder, name):
    return xgboost.Booster({"nthread": 1}, model_file=folder / f"{name}.ubj")
