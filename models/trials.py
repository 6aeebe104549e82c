"""Runs a user's models at start-up, so that a wrong one fails then and not on air."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np

from models.artifacts import ArtifactError
from models.decisions import advise
from models.enquiry import answered
from models.football import GAINS, MARGIN_CHANGES, NEXT_SCORES, POINTS_TO_COME, FootballModel
from models.forecasts import distributions
from models.position import FIELDS, Pace, Position, touchdown
from models.punt import PuntModel
from models.punt_features import PuntRow
from models.run_curves import YARD_LINES
from models.run_forecast import RunModel

_WIDTHS = (3, len(MARGIN_CHANGES), len(POINTS_TO_COME), len(GAINS), len(NEXT_SCORES))


def try_football(model: FootballModel, runs: RunModel) -> None:
    seasons = min(model.card.seasons), max(model.card.seasons)
    if broken := [name for name, table in model.tables.items() if not np.isfinite(table).all()]:
        raise ArtifactError(f"its table {broken[0]} has a cell with no number")
    level = Position(*[0] * len(FIELDS)).but(
        period=4, clock_s=200, kickoff_yards_to_goal=65, touchback_yards_to_goal=75, ties_stand=1
    )
    positions = [
        level.but(down=4, distance=1, yards_to_goal=spot, season=season, pace=pace)
        for spot, season, pace in product((1, 99), seasons, Pace)
    ]
    positions.append(touchdown(positions[0]))
    for name, chances, width in zip(
        ("result", "margin", "points", "gain", "next score"),
        answered(model, lambda enquiry: distributions(enquiry, positions)),
        _WIDTHS,
        strict=True,
    ):
        require_chances(name, chances, width)
    advice = [answered(model, partial(advise, now=now, runs=runs)) for now in positions]
    options = [option for each in advice for option in each.options.values()]
    require_chances("decision", np.array([option.chances for option in options]), 3)
    for season in seasons:
        model.set_baseline(season, 50, 4, 99)


def try_runs(model: RunModel) -> None:
    for shift, (distance, spot) in product({None, *model.shifts.values()}, ((1, 1), (99, 99))):
        if not np.isfinite(model.forecast(4, distance, spot, shift)).all():
            raise ArtifactError("its forecast holds no number")
        chances = np.diff(model.curve(4, distance, spot, shift).cdf)
        require_chances("run", chances[None], YARD_LINES)
    require_chances("run", model.on_third_down(np.array([98]), np.array([98]), GAINS), len(GAINS))


def try_punt(model: PuntModel) -> None:
    [tracked] = model.predict([[1.0] * len(PuntRow._fields)])
    outlooks = [tracked.outlook, *map(model.before_kick, range(1, 100))]
    if not np.isfinite(tracked.heads).all():
        raise ArtifactError("its forecast holds no number")
    chances = np.array([(each.zero_or_loss, each.turnover) for each in outlooks]).ravel()
    require_chances("return", np.column_stack((chances, 1 - chances)), 2)


def require_chances(name: str, chances: Any, width: int) -> None:
    is_whole = np.allclose(chances.sum(axis=1), 1, atol=0.01) and chances.min() > -1e-6
    if chances.shape[1] != width or not is_whole:
        raise ArtifactError(f"its {name} forecast is not {width} chances that add to 1")
