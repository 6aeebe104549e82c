"""The time by the worker's clock, which stamps every update. A closed network may have no NTP."""

import time
from collections import deque

_SAMPLES = 50
# Any less is the time that an update took to arrive.
_LEAST_SKEW_S = 1.0


class WorkerClock:
    def __init__(self) -> None:
        self._lags_s: deque[float] = deque(maxlen=_SAMPLES)
        self._skew_s = 0.0

    def now_s(self) -> float:
        return time.time() - self._skew_s

    def saw_fresh(self, stamped_s: float) -> None:
        """Notes something that the worker stamped a moment ago."""
        self._lags_s.append(time.time() - stamped_s)
        least_s = min(self._lags_s)
        self._skew_s = least_s if abs(least_s) > _LEAST_SKEW_S else 0.0
