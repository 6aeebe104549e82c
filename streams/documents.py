"""A whole game at one moment, as a file or a vendor's response tells it."""

from codecs import BOM_UTF8
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from msgspec import MsgspecError, Struct

from engine.events import FeedEvent, GameInfo, GameStatus, Play
from engine.rugby.events import RugbyPlay
from engine.wire import GameKey
from models.errors import UserError

AnyPlay = Play | RugbyPlay
Row = TypeVar("Row", Play, RugbyPlay)

# Hands one game's events to a bus. Safe to call from many tasks at once.
Send = Callable[[GameKey, Sequence[FeedEvent]], Awaitable[None]]
# Names a problem that costs one row, line or play; reading goes on.
Report = Callable[[str], None]
# Nesting past the interpreter's limit is a RecursionError, and bad UTF-8 a ValueError.
UNREADABLE = (MsgspecError, ValueError, RecursionError)


class DocumentError(UserError):
    """A vendor's document cannot be used at all. The message names the cause."""


class _Document(Struct, Generic[Row]):
    """Every revision in it is 0: whoever follows a live game stamps them."""

    key: GameKey
    info: GameInfo
    plays: list[Row]
    # None where the source does not say, as in a file that stops before the end.
    status: GameStatus | None
    # By play id, in Unix seconds, for pacing.
    snapped_at_s: dict[str, float] = {}

    def events(self) -> list[FeedEvent]:
        return [self.info, *self.plays, *([self.status] if self.status else [])]


class GameDocument(_Document[Play]):
    """Of football."""


class MatchDocument(_Document[RugbyPlay]):
    """Of rugby league."""


AnyDocument = GameDocument | MatchDocument


def starts_as_json(content: bytes) -> bool:
    return content[:100].removeprefix(BOM_UTF8).lstrip().startswith((b"{", b"["))
