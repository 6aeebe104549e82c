"""How a publisher learns that the workers have committed what it sent."""

import msgspec
from msgspec import Struct

from streams.bus import Message
from streams.scope import EVERY_GAME, Scope

ASK_PREFIX = "gainline/sync/ask/"
DONE_PREFIX = "gainline/sync/done/"
# A worker with only some games answers here, so that nobody takes its word for the rest.
PART_PREFIX = "gainline/sync/part/"


class _Part(Struct):
    only: tuple[str, ...]
    refusal: str


def answer(ask_topic: str, scope: Scope, refusal: str) -> Message:
    token = ask_topic.removeprefix(ASK_PREFIX)[:64]
    if scope == EVERY_GAME:
        return Message(DONE_PREFIX + token, refusal.encode())
    return Message(PART_PREFIX + token, msgspec.json.encode(_Part(scope.parts, refusal)))


def read_answer(message: Message) -> tuple[Scope, str]:
    """Whose games it speaks for, and the latest refusal. Raises `ValueError` if it is no answer."""
    if message.topic.startswith(DONE_PREFIX):
        return EVERY_GAME, message.payload.decode(errors="replace")
    part = msgspec.json.decode(message.payload, type=_Part)
    return Scope(part.only), part.refusal
