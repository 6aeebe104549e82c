"""Runs a user's rugby model at start-up, so that a wrong one fails then and not on air."""

import numpy as np

from models.artifacts import ArtifactError
from models.rugby.grids import MARGIN_CHANGES
from models.rugby.model import FORMAT, RugbyModel
from models.rugby.scenes import (
    CHOICES,
    FIELD_LENGTH_M,
    LAST_TACKLE,
    Contest,
    MatchScene,
    TackleScene,
)
from models.trials import require_chances


def try_rugby(model: RugbyModel) -> None:
    if model.card.format != FORMAT:
        raise ArtifactError(f"it has format {model.card.format}; this release reads {FORMAT}")
    if not all(np.isfinite(table).all() for table in model.tables.values()):
        raise ArtifactError("one of its tables has a cell with no number")
    ball = TackleScene(None, None, 2025, 2, 600, 0, 85, 35, LAST_TACKLE, False, 0)
    contest = Contest(MatchScene(None, None, 2025, 2, 600, 0, 1, 3, 0, 0), False, 600, ball)
    changes, _ = model.margin_changes([contest], model.forecasts([contest])[1])
    require_chances("margin", changes, len(MARGIN_CHANGES))
    require_chances("choice", np.array([model.choices([ball])[ball]]), len(CHOICES))
    model.set_baseline(LAST_TACKLE, FIELD_LENGTH_M)
