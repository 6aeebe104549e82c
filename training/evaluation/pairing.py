"""A model against a peer, on the snaps that both have forecast."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import polars as pl

from training.evaluation import fourth_downs, scores
from training.evaluation.estimates import (
    Scores,
    brier,
    calibration_error,
    estimate,
    log_loss,
    mean_of,
    size,
)
from training.evaluation.plays import IN_REGULATION, NEXT_SCORE_COLUMNS, NOT_TIED

_KEY = ["game", "play"]


class Pairs(NamedTuple):
    # The peer's columns begin with `peer_`.
    rows: pl.DataFrame
    peer_lacks: int
    model_lacks: int

    @property
    def lacks(self) -> Scores:
        return {"peer_lacks": self.peer_lacks, "model_lacks": self.model_lacks}


def in_games_of(plays: pl.DataFrame, peer: pl.DataFrame) -> pl.DataFrame:
    """The peer's forecasts for these games, under our ids, and with each chance for home."""
    ids = plays.select(pl.col("game").unique()).with_columns(
        pl.col("game").str.to_uppercase().alias("id")
    )
    rows = peer.rename({"game": "id"}).join(ids, on="id")
    rows = rows.join(plays.select(*_KEY, "home_attacks"), on=_KEY, how="left")
    attacker = pl.col("attacker_win")
    # At a play that we lack, the side does not matter: the forecast is only counted.
    for_home = pl.when("home_attacks").then(attacker).otherwise(1 - attacker)
    rows = rows.with_columns(home_win=pl.coalesce("home_win", for_home))
    return rows.drop("id", "attacker_win", "home_attacks")


def shared_by(peers: Iterable[pl.DataFrame], plays: pl.DataFrame) -> pl.DataFrame:
    """The plays for which each peer that gives win chances has one."""
    for peer in peers:
        if (given := peer.drop_nulls("home_win")).height:
            plays = plays.join(given, on=_KEY, how="semi")
    return plays


def win_pairs(plays: pl.DataFrame, peer: pl.DataFrame, among: pl.DataFrame) -> Pairs:
    pairs = _pairs(plays.filter(NOT_TIED), scores.win_snaps(plays), peer, ["home_win"])
    return pairs._replace(rows=pairs.rows.join(among, on=_KEY, how="semi"))


def compared(plays: pl.DataFrame, peer: pl.DataFrame, wins: Pairs) -> Scores:
    """Each kind of forecast that the peer makes for these games."""
    found: Scores = {}
    if peer["home_win"].count():
        groups = {name: _win_scores(wins.rows.filter(g)) for name, g in scores.WIN_GROUPS.items()}
        found["win_probability"] = wins.lacks | groups
    snaps = scores.forecast_snaps(plays)
    for name, columns, measure, loss in (
        ("next_score", NEXT_SCORE_COLUMNS, "log_loss", scores.next_score_loss),
        ("expected_points", ["expected_points"], "squared_error", scores.points_error),
    ):
        if peer.drop_nulls(columns).height:
            pairs = _pairs(plays, snaps, peer, columns)
            both = {measure: _difference(pairs.rows, loss(""), loss("peer_"))}
            found[name] = pairs.lacks | size(pairs.rows) | both
    if peer["go_edge"].count():
        pairs = _pairs(plays, snaps.drop_nulls("advice"), peer, ["go_edge"])
        found["fourth_downs"] = pairs.lacks | fourth_downs.agreement(pairs.rows)
    return found


def _pairs(
    plays: pl.DataFrame, snaps: pl.DataFrame, peer: pl.DataFrame, columns: Sequence[str]
) -> Pairs:
    given = peer.select(*_KEY, pl.col(columns).name.prefix("peer_")).drop_nulls()
    given = given.join(plays.select(pl.col("game").unique()), on="game")
    rows = snaps.join(given, on=_KEY)
    # A kickoff, a timeout or a snap in overtime is not lacking: it is not scored.
    not_scored = plays.filter(~(pl.col("from_scrimmage") & IN_REGULATION))
    lacking = given.join(rows, on=_KEY, how="anti").join(not_scored, on=_KEY, how="anti")
    return Pairs(rows, snaps.height - rows.height, lacking.height)


def _win_scores(rows: pl.DataFrame) -> Scores:
    chances = {"model": "home_win", "peer": "peer_home_win"}
    return size(rows) | {
        "log_loss": _difference(rows, *(log_loss(each, "home_won") for each in chances.values())),
        "brier": _difference(rows, *(brier(each, "home_won") for each in chances.values())),
        "calibration_error": {
            whose: calibration_error(rows, chance, "home_won") for whose, chance in chances.items()
        },
    }


def _difference(rows: pl.DataFrame, ours: pl.Expr, theirs: pl.Expr) -> Scores:
    difference, error, interval = estimate(rows, ours - theirs)
    return {
        "model": mean_of(rows, ours),
        "peer": mean_of(rows, theirs),
        "difference": difference,
        "standard_error": error,
        "interval": interval,
    }
