"""Gathers one league's games, and gives all their scores."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from models.bundle import Models
from training.evaluation import fourth_downs, pairing, scores
from training.evaluation.estimates import Scores
from training.evaluation.logistic import with_rival_fitted_on_other_games
from training.evaluation.plays import published_for
from training.finished_games import FinishedGame


class Evaluation(NamedTuple):
    scores: Scores
    plays: pl.DataFrame
    # By peer, the snaps on which win chances were compared.
    win_pairs: dict[str, pl.DataFrame]


class League:
    """It keeps a table of each game's plays, and not the game."""

    def __init__(self, name: str, models: Models) -> None:
        self._models, self._trained_on = models, models.football[name].card.seasons
        self._plays: list[pl.DataFrame] = []
        self._counts = Counter[str]()

    def add(self, game: FinishedGame) -> None:
        self._plays.append(published_for(game, self._models))
        self._counts.update(
            games=1,
            games_in_sample=int(game.season in self._trained_on),
            games_without_spread=int(game.setup.spread is None),
            games_tied=int(game.home_score == game.away_score),
            games_whose_score_falls=int(game.score_falls),
        )

    def evaluate(self, peers: Mapping[str, pl.DataFrame], shared_snaps: bool) -> Evaluation:
        plays = pl.concat(self._plays, rechunk=True)
        peers = {name: pairing.in_games_of(plays, peer) for name, peer in peers.items()}
        peers = {name: peer for name, peer in peers.items() if peer.height}
        among = pairing.shared_by(peers.values(), plays) if shared_snaps else plays
        wins = {name: pairing.win_pairs(plays, peer, among) for name, peer in peers.items()}
        found = {
            **self._counts,
            "seasons": plays["season"].unique().sort().to_list(),
            "trained_on_seasons": self._trained_on,
            "win_probability": scores.win_probability(plays),
            "overtime": scores.overtime(plays),
            "next_score": scores.next_score(plays),
            "expected_points": scores.expected_points(plays),
            "margin_interval": scores.margin_interval(plays),
            "ex_try_set": scores.ex_try_set(with_rival_fitted_on_other_games(plays)),
            "kickoffs": scores.kickoffs(plays),
            "fourth_downs": fourth_downs.coaches(plays),
            "peers": {name: pairing.compared(plays, peers[name], wins[name]) for name in peers},
        }
        return Evaluation(found, plays, {n: w.rows for n, w in wins.items() if w.rows.height})
