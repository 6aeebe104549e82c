"""Chooses the filter's settings, for the least squared error in forecasts of the next week."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from models.errors import UserError
from models.ratings.filter import Result, Settings, fit_tables

_START = Settings(half_life_days=800, strength_sd=8, scoring_sd=4, newcomer_points=-10)
_STEPS = (2, 1.4, 1.15)
# Every team starts out average, so the first seasons would reward settings that forget fast.
_WARM_UP_SEASONS = 2
# In squared points. A setting that the games say nothing about stays where it started.
_LEAST_GAIN = 0.002


def tuned_settings(results: Sequence[Result]) -> Settings:
    """A pattern search over figures of two digits, so that every machine finds the same."""
    seasons = sorted({game.season for game in results})
    if len(seasons) <= _WARM_UP_SEASONS:
        raise UserError(f"--tune-before needs at least {_WARM_UP_SEASONS + 1} earlier seasons")
    scored = np.array([game.season >= seasons[_WARM_UP_SEASONS] for game in sorted(results)])

    @cache
    def errors(settings: Settings) -> list[float]:
        found: list[float] = (fit_tables(results, settings).misses[scored] ** 2).mean(0).tolist()
        return found

    best = _START
    for step in _STEPS:
        last = None
        while best != last:
            last = best
            for name in Settings._fields:
                # Only `scoring_sd` is judged by the total. The margin is what the engine uses.
                by = int(name == "scoring_sd")
                for factor in (step, 1 / step):
                    tried = best._replace(**{name: float(f"{getattr(best, name) * factor:.2g}")})
                    if errors(tried)[by] < errors(best)[by] - _LEAST_GAIN:
                        best = tried
                        break
    return best
