"""An alert over its updates: how long it stands, and when it must be seen afresh."""

from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gainline.web.kept import Envelope, Kept


class Life(Struct, frozen=True):
    # It counts the times that this id has been news. An acknowledgement is of one of them.
    raising: int = 0
    # The `seq` of the latest.
    number: int = 0
    expires_s: float = 0
    lasts_s: float = 0


class _Call(Struct):
    situation: str | None = None
    advice: str | None = None


class _Kind(Struct):
    kind: str


class Raised(NamedTuple):
    life: Life
    is_over: bool
    call: _Call | None
    kept: Kept


def raised(head: Envelope, kept: Kept, before: Raised | None, decision: Kept | None) -> Raised:
    """`decision` is the present's, which an alert that is news comes after."""
    life, call = (before.life, before.call) if before else (Life(number=head.seq), None)
    is_over, at_s = head.withdrawn or head.ended, head.times.published_s
    # A correction is no news, and does not make an alert last longer.
    if head.current and not is_over:
        is_advice = msgspec.json.decode(kept.json, type=_Kind).kind == "decision"
        call = msgspec.json.decode(decision.json, type=_Call) if decision and is_advice else None
        if before is None or before.is_over or life.expires_s <= at_s or call != before.call:
            life = Life(life.raising + 1, head.seq)
        life = replace(life, expires_s=at_s + head.ttl_s, lasts_s=head.ttl_s)
    return Raised(life, is_over, call, kept.showing(life))
