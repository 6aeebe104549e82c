"""All that one batch asks of a league's networks, so that each of them runs once."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from models.football import Distributions, FootballModel
from models.football_features import as_feature_rows, packed_features
from models.position import Position

Answer = TypeVar("Answer")


class Enquiry:
    """Whatever takes one returns a function, to be called after `answer`."""

    shapes: Distributions

    def __init__(self, model: FootballModel) -> None:
        self.model, self.ahead = model, model.lookahead()
        self._rows: list[bytes] = []

    def ask(
        self, positions: Sequence[Position], balls: Iterable[tuple[int, int]] | None = None
    ) -> slice:
        """Their rows of `shapes`. With `balls`, there is a row for each of those."""
        start, play_time = len(self._rows), self.model.play_time
        for position in positions:
            self._rows += packed_features(position, play_time, balls)
        return slice(start, len(self._rows))

    def answer(self) -> None:
        if self._rows:
            self.shapes = self.model.shapes(as_feature_rows(self._rows))
        self.ahead.answer()


def answered(model: FootballModel, question: Callable[[Enquiry], Callable[[], Answer]]) -> Answer:
    enquiry = Enquiry(model)
    later = question(enquiry)
    enquiry.answer()
    return later()
