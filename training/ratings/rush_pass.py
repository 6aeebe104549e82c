"""The three tests of *Rush versus Pass*: foresight, correlation, and conditional win shares."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.errors import UserError
from models.ratings import classic
from models.ratings.pairings import Floats, Ints, Pairings
from models.ratings.statistics import INPUTS, YARDAGE
from training.ratings.seasons import Season

# The paper's mean foresight accuracy over 2002-08, in percent, in the order of the methods.
PAPER_ACCURACY = {
    "rush_yards": (58.96, 59.20, 58.45, 54.64),
    "pass_yards": (55.44, 54.48, 55.04, 53.78),
    "yards_per_rush": (55.05, 54.94, 55.22, 51.76),
    "yards_per_pass": (59.66, 61.51, 61.44, 55.85),
}
PAPER_SEASONS = list(range(2002, 2009))
SCORE_WEIGHTS = np.linspace(0, 1, 101)
# Each is a rushing statistic, and the passing one that it is set against.
CONTESTS = {"yards": YARDAGE[:2], "efficiency": YARDAGE[2:]}
_EQUAL_WITHIN = 1e-9

Findings = dict[str, Any]


class BoxScores:
    """A season's games that have every input."""

    def __init__(self, season: Season) -> None:
        whole, self.values = season.with_all(INPUTS)
        self.year, self.left_out = season.year, season.results.height - len(whole)
        self.games, self._weeks = season.games.only(whole), season.weeks()[whole]
        # Home less away.
        self.leads = {name: each[:, 0] - each[:, 1] for name, each in self.values.items()}

    def forecasts(self) -> Iterator[tuple[Pairings, dict[str, Floats], Ints, NDArray[np.bool_]]]:
        """For each week after the first: the earlier games and their inputs, then its own teams
        and whether home won. Ties are not forecast."""
        margins = self.leads["score"]
        for week in np.unique(self._weeks)[1:]:
            past, now = self._weeks < week, (self._weeks == week) & (margins != 0)
            if now.any():
                inputs = {name: each[past] for name, each in self.values.items()}
                yield self.games.only(past), inputs, self.games.sides[now], margins[now] > 0


def study(seasons: Sequence[BoxScores], league: str | None) -> Findings:
    if not (rated := [season for season in seasons if next(season.forecasts(), None)]):
        raise UserError("this study needs at least two weeks of one season")
    is_the_papers = league == "nfl" and [each.year for each in rated] == PAPER_SEASONS
    leads = {name: np.concatenate([each.leads[name] for each in seasons]) for name in INPUTS}
    return {
        "league": league,
        "seasons": [each.year for each in rated],
        "games": len(leads["score"]),
        "games_forecast": sum(len(won) for each in rated for *_, won in each.forecasts()),
        "foresight": [
            _foresight(rated, method, name)
            | {"paper": PAPER_ACCURACY[name][at] if is_the_papers and name != "score" else None}
            for name in INPUTS
            for at, method in enumerate(classic.METHODS)
        ],
        "score_weights": SCORE_WEIGHTS.round(2).tolist(),
        "mixes": {name: _mixes(rated, name) for name in YARDAGE},
        "r_squared": {name: _r_squared(leads[name], leads["score"]) for name in YARDAGE},
        "home_leads": {name: each.tolist() for name, each in leads.items()},
        "win_shares": {
            contest: [
                {"outgained_in": case, "share": share}
                | {"by_season": [_win_shares(each.leads, contest)[case] for each in rated]}
                for case, share in _win_shares(leads, contest).items()
            ]
            for contest in CONTESTS
        },
    }


def _picks_right(ratings: Floats, sides: Ints, home_won: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Equal ratings pick the home side."""
    home_edge = ratings[..., sides[:, 0]] - ratings[..., sides[:, 1]]
    right: NDArray[np.bool_] = (home_edge > -_EQUAL_WITHIN) == home_won
    return right


def _foresight(seasons: Sequence[BoxScores], method: str, name: str) -> Findings:
    by_season = []
    for season in seasons:
        right = [
            _picks_right(classic.METHODS[method](past, inputs[name]), sides, home_won)
            for past, inputs, sides, home_won in season.forecasts()
        ]
        by_season.append(100 * float(np.concatenate(right).mean()))
    accuracy = float(np.mean(by_season))
    return {"input": name, "method": method, "accuracy": accuracy, "by_season": by_season}


def _mixes(seasons: Sequence[BoxScores], name: str) -> list[float]:
    """Markov's accuracy on a * score + (1 - a) * the input, for each weight a."""
    weights, by_season = SCORE_WEIGHTS[:, None, None], []
    for season in seasons:
        right = []
        for past, inputs, sides, home_won in season.forecasts():
            scores, other = (classic.votes(past, inputs[each]) for each in ("score", name))
            ratings = classic.stationary(weights * scores + (1 - weights) * other)
            right.append(_picks_right(ratings, sides, home_won))
        by_season.append(100 * np.hstack(right).mean(axis=1))
    accuracies: list[float] = np.mean(by_season, axis=0).tolist()
    return accuracies


def _r_squared(leads: Floats, margins: Floats) -> float | None:
    return float(np.corrcoef(leads, margins)[0, 1] ** 2) if leads.std() * margins.std() else None


def _win_shares(leads: dict[str, Floats], contest: str) -> dict[str, float | None]:
    """Each game is seen from both sides. Ties are left out."""
    rush, passing, margin = (np.r_[leads[n], -leads[n]] for n in (*CONTESTS[contest], "score"))
    cases = {
        "both": (rush > 0) & (passing > 0),
        "rushing": rush > 0,
        "rushing only": (rush > 0) & (passing <= 0),
        "passing": passing > 0,
        "passing only": (passing > 0) & (rush <= 0),
        "neither": (rush <= 0) & (passing <= 0),
        **({"total": rush + passing > 0} if contest == "yards" else {}),
    }
    won = {case: margin[chosen & (margin != 0)] > 0 for case, chosen in cases.items()}
    return {case: float(each.mean()) if len(each) else None for case, each in won.items()}
