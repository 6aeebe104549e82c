"""The scores on a football model's card, which are some of those of `gainline evaluate`."""

from collections.abc import Sequence

from models.bundle import Models
from training.evaluation import scores
from training.evaluation.estimates import Scores, rounded
from training.evaluation.games import without_lines
from training.evaluation.logistic import with_rival_fitted_on
from training.evaluation.plays import published
from training.finished_games import FinishedGame

_ON_THE_CARD = ("rows", "log_loss", "calibration_error", "logistic_log_loss", "mean_momentum_set")


def football_scores(
    train: Sequence[FinishedGame], test: Sequence[FinishedGame], models: Models
) -> Scores:
    plays = published(test, models)
    wins = scores.win_probability(plays)
    blind = scores.win_probability(published(map(without_lines, test), models.without_ratings()))
    drives = scores.ex_try_set(with_rival_fitted_on(train, plays))
    card = {
        "trained_to": max(game.season for game in train),
        "tested_on": sorted({game.season for game in test}),
        "win_probability": _brief(wins["all"]),
        "win_probability_late_and_close": _brief(wins["late_and_close"]),
        "win_probability_without_spread": _brief(blind["all"]),
        "win_probability_in_overtime": _brief(scores.overtime(plays)),
        "next_score": _brief(scores.next_score(plays)),
        "margin_interval": {
            name: group["covers"] for name, group in scores.margin_interval(plays).items()
        },
        "ex_try_set": {name: _brief(group) for name, group in drives.items()},
    }
    return {name: rounded(value, 4) for name, value in card.items()}


def _brief(found: Scores) -> Scores:
    return {name: found[name] for name in _ON_THE_CARD if found.get(name) is not None}
