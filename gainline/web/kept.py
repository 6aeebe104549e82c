"""An update as a board keeps it: its bytes, and the few fields that say where it belongs."""

from typing import Any, NamedTuple

import msgspec

from engine.updates import Times


class Envelope(msgspec.Struct, gc=False):
    signal: str
    seq: int
    play: str | None
    mode: str
    run: str
    current: bool
    deleted: bool
    times: Times
    id: str | None = None
    frame: int | None = None
    flight: str | None = None
    ttl_s: float = 0
    withdrawn: bool = False
    ended: bool = False


class Kept(NamedTuple):
    seq: int
    signal: str
    current: bool
    deleted: bool
    # As published, and with what the pages need added under `shown`.
    json: bytes
    shown: bytes = b""

    def showing(self, shown: Any) -> "Kept":
        return self._replace(shown=msgspec.json.encode(shown))

    def for_pages(self) -> bytes:
        return b'%b,"shown":%b}' % (self.json[:-1], self.shown) if self.shown else self.json


read_envelope = msgspec.json.Decoder(Envelope).decode
