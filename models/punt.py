"""What will come of a punt: from a frame of its flight, or from the line of scrimmage alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.artifacts import SHIPPED, Artifact, ArtifactError, load_artifact
from models.punt_features import FORMAT_1_WIDTH, PuntRow
from models.punt_outlook import (
    CHOICES,
    QUANTILES,
    Floats,
    Heads,
    Outlook,
    ReturnChoice,
    advised,
    in_flight,
)
from models.runtime import open_network

_FLIGHT_S = PuntRow._fields.index("flight_s")
# What a number is rounded to one part in.
_PARTS = np.array(
    [
        1 if name in QUANTILES else 10 if name.endswith(("_yard_line", "_s")) else 10_000
        for name in Outlook._fields
    ]
)
_WHOLE = slice(Outlook._fields.index("q10"), Outlook._fields.index("q90") + 1)


class FlightForecast(NamedTuple):
    outlook: Outlook
    heads: Heads
    advice: ReturnChoice


class PuntModel:
    NAME = "punt"
    FILE = "punt.onnx"
    TABLES = "punt.npz"
    FORMAT = 2

    def __init__(self, artifact: Artifact) -> None:
        self.card = card = artifact.card
        inputs = PuntRow._fields[: FORMAT_1_WIDTH if card.format == 1 else None]
        if self.FILE not in artifact.files or card.settings.get("inputs") != list(inputs):
            raise ArtifactError(
                f"this punt model does not take the inputs of this release: {card.rebuild}"
            )
        self._own_risk = None
        if card.format == 1:
            # It gives `zero_or_loss` in flight and nothing else, so the rest is the shipped one's.
            self._own_risk = open_network(artifact.files[self.FILE])
            artifact = load_artifact(SHIPPED, self.NAME)
        self.seasons = frozenset((*card.seasons, *artifact.card.seasons))
        self._network = open_network(artifact.files[self.FILE])
        self._tables = artifact.arrays(self.TABLES)
        self._by_spot = _as_published(self._tables["by_spot"])

    def before_kick(self, yards_to_goal: int) -> Outlook:
        return self._by_spot[yards_to_goal - 1]

    def predict(self, rows: Sequence[Sequence[float]]) -> list[FlightForecast]:
        """For each `PuntRow`, the same whatever else is in the batch."""
        if len(rows) == 0:
            return []
        inputs = np.array(rows, dtype=np.float32)
        heads = self._network.run(["heads"], {"rows": inputs})[0].astype(np.float64)
        flight_s = inputs[:, _FLIGHT_S].astype(np.float64)
        outlook = in_flight(Heads(*heads.T), flight_s, self._tables)
        if self._own_risk:
            narrow = np.ascontiguousarray(inputs[:, :FORMAT_1_WIDTH])
            [risk] = self._own_risk.run(["zero_or_loss"], {"rows": narrow})
            outlook = outlook._replace(zero_or_loss=risk)
        return [
            FlightForecast(published, Heads._make(outputs), CHOICES[choice])
            for published, outputs, choice in zip(
                _as_published(np.array(outlook).T),
                heads.tolist(),
                advised(outlook, self._tables).tolist(),
                strict=True,
            )
        ]


def _as_published(outlooks: Floats) -> list[Outlook]:
    if not np.isfinite(outlooks).all():
        raise ArtifactError("its forecast holds no number")
    # Adding zero turns -0.0 into 0.0.
    rows = (np.rint(outlooks * _PARTS) / _PARTS + 0.0).tolist()
    for row in rows:
        row[_WHOLE] = map(int, row[_WHOLE])
    return list(map(Outlook._make, rows))
