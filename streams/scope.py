"""Which games a worker takes."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple, Self

from engine.wire import RefusedError, game_key
from models.errors import UserError


class Scope(NamedTuple):
    """Each part is `LEAGUE` or `LEAGUE/GAME`. With none, it is every game."""

    parts: tuple[str, ...] = ()

    @classmethod
    def parse(cls, texts: Iterable[str]) -> Self:
        """The same games give the same scope, however they were listed."""
        parts = {part.strip() for text in texts for part in text.split(",")}
        for part in parts:
            league, slash, game = part.partition("/")
            try:
                game_key(league, game if slash else "any")
            except RefusedError as error:
                raise UserError(f"--only takes LEAGUE or LEAGUE/GAME: {error}") from error
        within_a_league = {p for p in parts if "/" in p and p.partition("/")[0] in parts}
        return cls(tuple(sorted(parts - within_a_league)))

    def __str__(self) -> str:
        return ", ".join(self.parts) or "every game"

    def topic_filters(self, prefix: str) -> list[str]:
        parts = [part if "/" in part else f"{part}/#" for part in self.parts] or ["#"]
        return [prefix + part for part in parts]

    def covers(self, topic: str) -> bool:
        """Of a topic that ends in `LEAGUE/GAME`."""
        if not self.parts:
            return True
        ending = topic.split("/")[-2:]
        return ending[0] in self.parts or "/".join(ending) in self.parts

    def session_id(self, client_id: str) -> str:
        """A session keeps its subscriptions, so each scope needs one of its own."""
        digest = hashlib.sha256(str(self).encode()).hexdigest()[:8]
        return f"{client_id}-{digest}" if self.parts else client_id


EVERY_GAME = Scope()
