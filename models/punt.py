"""The chance that a punt in the air is returned for nothing or for a loss."""

from collections.abc import Sequence

import numpy as np

from models.artifacts import Artifact, ArtifactError
from models.punt_features import PuntRow
from models.runtime import open_network


class PuntModel:
    NAME = "punt"
    FILE = "punt.onnx"

    def __init__(self, artifact: Artifact) -> None:
        self.card = artifact.card
        inputs = self.card.settings.get("inputs")
        if self.FILE not in artifact.files or inputs != list(PuntRow._fields):
            raise ArtifactError(
                f"this punt model does not take the inputs of this release: {self.card.rebuild}"
            )
        self._network = open_network(artifact.files[self.FILE])

    def predict(self, rows: Sequence[Sequence[float]]) -> list[float]:
        """The calibrated chance for each `PuntRow`, to the bit whatever else is in the batch."""
        if len(rows) == 0:
            return []
        inputs = {"rows": np.array(rows, dtype=np.float32)}
        chances: list[float] = self._network.run(["zero_or_loss"], inputs)[0].tolist()
        return chances
