"""Which `return_risk` is a game's present: the one from frames, or the one from its plays.

From a flight's first figure the frames have the say, and they keep it after the ball is down,
until the plays move on. So a play that comes late never puts a forecast of a punt back on air once
that punt has been kicked. This touches `latest` alone: what the plays publish never depends on it.
"""

from msgspec.structs import replace

from engine.timeline import Entry, Publication
from engine.updates import ReturnRisk, Update


class PuntOnAir:
    def __init__(self) -> None:
        self.frames_hold = False
        self._last: ReturnRisk | None = None

    def in_air(self, risk: ReturnRisk, backfill: bool) -> list[Publication]:
        self._last = risk
        self.frames_hold |= not backfill
        return [Publication(risk, current=not backfill)]

    def arrived(self) -> list[Publication]:
        """The last figure again, marked as over, if the flight had one."""
        last, self._last = self._last, None
        return [Publication(replace(last, flight="over"), self.frames_hold)] if last else []

    def plays_moved(self, was: Entry, now: Entry) -> None:
        """Any move frees `latest` from a tracker that has died, but the one up to this punt."""
        awaits_punt = ReturnRisk.signal in now.signals and ReturnRisk.signal not in was.signals
        self.frames_hold &= awaits_punt

    def outranks(self, update: Update) -> bool:
        return self.frames_hold and isinstance(update, ReturnRisk) and update.frame is None
