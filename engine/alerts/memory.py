"""What a game remembers of its alerts. It is stored in the game's header, so it is kept small."""

from msgspec import Struct

from engine.events import Fixable, Side
from engine.updates import Alert, AlertKind, Severity

# A game raises about ten. One that is forgotten can no longer be revised or withdrawn.
MOST_REMEMBERED = 48


class Said(Struct, frozen=True, array_like=True, gc=False):
    """An alert as last published. It is stored as an array: add fields last, with defaults."""

    # What its id ends with: the play that raised it, or a name for a moment that has no play.
    subject: str
    kinds: tuple[AlertKind, ...]
    severity: Severity
    team: Side | None
    clock: str
    # The score and the news.
    words: str
    simulated: bool
    play: str | None
    period: int | None
    clock_s: float | None
    elapsed_s: float
    position: int
    # The operator's fixes that its figures rest on, and the play's own do not.
    fixed: tuple[Fixable, ...] = ()
    # Of advice: the situation that it is for, until that is over.
    situation: str | None = None
    # Of a swing: it says that a game which was as good as over is back on.
    back_on: bool = False
    withdrawn: bool = False
    ended: bool = False

    @property
    def kind(self) -> AlertKind:
        return self.kinds[0]

    @property
    def facts(self) -> tuple[object, ...]:
        return self.clock, self.words, self.severity, self.kinds

    def alert(self, game: str, ttl_s: float) -> Alert:
        return Alert(
            play=self.play,
            period=self.period,
            clock_s=self.clock_s,
            id=f"{game}:{self.kind}:{self.subject}",
            kind=self.kind,
            kinds=self.kinds,
            severity=self.severity,
            team=self.team,
            text=f"{self.clock}, {self.words}.",
            ttl_s=ttl_s,
            withdrawn=self.withdrawn,
            ended=self.ended,
            simulated=self.simulated,
        )


# Replaced whole at each change, because a header that is waiting to be stored may share it.
Memory = tuple[Said, ...]


def remembering(memory: Memory, said: Said) -> Memory:
    """With `said` in the place of its earlier version, or else last."""
    for index, held in enumerate(memory):
        if (held.kind, held.subject) == (said.kind, said.subject):
            return (*memory[:index], said, *memory[index + 1 :])
    return (*memory, said)[-MOST_REMEMBERED:]
