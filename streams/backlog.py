"""Messages that have arrived and wait for the worker."""

import logging
from collections import deque
from typing import NamedTuple

from engine.wire import TRACK_PREFIX
from streams.bus import Message

log = logging.getLogger(__name__)

# Past this many waiting messages, the oldest frames that came at QoS 0 are dropped.
FRAME_BACKLOG = 2000


class Delivery(NamedTuple):
    message: Message
    packet_id: int
    qos: int


class Backlog(deque[Delivery]):
    """A live frame is worthless once it is late. Plays, and frames at QoS 1, are all kept."""

    def __init__(self) -> None:
        super().__init__()
        self._added_since_shedding = 0

    def add(self, delivery: Delivery) -> None:
        self.append(delivery)
        self._added_since_shedding += 1
        # Shedding walks the whole backlog, so it waits until a quarter of that is new.
        if len(self) > FRAME_BACKLOG and 4 * self._added_since_shedding >= len(self):
            self._shed()

    def _shed(self) -> None:
        waiting, self._added_since_shedding = list(self), 0
        excess = len(waiting) - FRAME_BACKLOG
        self.clear()
        for each in waiting:
            if excess > 0 and not each.qos and each.message.topic.startswith(TRACK_PREFIX):
                excess -= 1
            else:
                self.append(each)
        if shed := len(waiting) - len(self):
            log.warning("behind by over %d messages: dropped %d live frames", FRAME_BACKLOG, shed)
