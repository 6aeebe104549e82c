"""The time by the worker's clock, which stamps every update. A closed network may have no NTP."""

import math
import time
from collections import deque

_SAMPLES = 50
# Any less is the time that an update took to arrive.
_LEAST_SKEW_S = 1.0


class WorkerClock:
    def __init__(self) -> None:
        self._lags_s: deque[float] = deque(maxlen=_SAMPLES)
        self._skew_s, self._guess_age_s = 0.0, math.inf

    @property
    def is_set(self) -> bool:
        return bool(self._lags_s)

    def now_s(self) -> float:
        return time.time() - self._skew_s

    def saw_fresh(self, stamped_s: float) -> None:
        """Notes something that the worker stamped a moment ago."""
        self._lags_s.append(time.time() - stamped_s)
        self._lag_by(min(self._lags_s))

    def guess(self, now_s: float, age_s: float) -> None:
        """From a stamp of that age. The youngest holds until something fresh is seen."""
        if not self.is_set and age_s < self._guess_age_s:
            self._guess_age_s = age_s
            self._lag_by(time.time() - now_s)

    def _lag_by(self, lag_s: float) -> None:
        self._skew_s = lag_s if abs(lag_s) > _LEAST_SKEW_S else 0.0
