"""Messages that have arrived and wait for the worker."""

import logging
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from engine.wire import TRACK_PREFIX
from streams.bus import Message

log = logging.getLogger(__name__)

# Past this many waiting messages, the oldest frames that came at QoS 0 are dropped.
FRAME_BACKLOG = 2000
# Past this much, the rest waits at the broker.
BACKLOG_BYTES = 32 << 20
_OVERHEAD_BYTES = 300


class Delivery(NamedTuple):
    message: Message
    packet_id: int
    qos: int


class Backlog(deque[Delivery]):
    """A live frame is worthless once it is late. Plays, and frames at QoS 1, are all kept."""

    def __init__(self, on_shed: Callable[[int], None] = lambda count: None) -> None:
        super().__init__()
        self._on_shed = on_shed
        self._added_since_shedding = self._bytes = 0

    @property
    def is_full(self) -> bool:
        return self._bytes >= BACKLOG_BYTES

    def add(self, delivery: Delivery) -> None:
        self.append(delivery)
        self._bytes += _size(delivery)
        self._added_since_shedding += 1
        # Shedding walks the whole backlog, so it waits until a quarter of that is new.
        if len(self) > FRAME_BACKLOG and 4 * self._added_since_shedding >= len(self):
            self._shed()

    def take(self, at_most: int) -> list[Delivery]:
        taken = [self.popleft() for _ in range(min(len(self), at_most))]
        self._bytes = self._bytes - sum(map(_size, taken)) if self else 0
        return taken

    def _shed(self) -> None:
        waiting, self._added_since_shedding = list(self), 0
        excess = len(waiting) - FRAME_BACKLOG
        self.clear()
        for each in waiting:
            if excess > 0 and not each.qos and each.message.topic.startswith(TRACK_PREFIX):
                excess -= 1
                self._bytes -= _size(each)
            else:
                self.append(each)
        if shed := len(waiting) - len(self):
            self._on_shed(shed)
            log.warning("behind by over %d messages: dropped %d live frames", FRAME_BACKLOG, shed)


def _size(delivery: Delivery) -> int:
    return _OVERHEAD_BYTES + len(delivery.message.topic) + len(delivery.message.payload)
