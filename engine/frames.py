"""What publishers send on `gainline/track/LEAGUE/GAME`: one message a frame, ten a second.

Yards throughout. `x` runs 0 to 120 with the goal lines at 10 and 110, and `y` 0 to 53.33.
"""

from typing import Annotated, Literal

from msgspec import Meta

from engine.events import Clock, Envelope, Name, Period, Side, Strict

FRAMES_PER_S = 10

AlongField = Annotated[float, Meta(ge=-30, le=150)]
AcrossField = Annotated[float, Meta(ge=-30, le=85)]
Velocity = Annotated[float, Meta(ge=-50, le=50, description="Yards a second.")]
# What an operator or a tracking system marked at this frame.
Tag = Literal["snap", "punt", "arrival"]


class Ball(Strict, frozen=True):
    x: AlongField
    y: AcrossField


class Player(Strict, frozen=True):
    team: Side
    x: AlongField
    y: AcrossField
    vx: Velocity | None = None
    vy: Velocity | None = None
    id: Name | None = None


class Frame(Envelope, frozen=True, kw_only=True):
    """The ball and every player at one instant of a play."""

    play: Name
    frame: Annotated[int, Meta(ge=0, le=2**31, description="Rises by one every tenth of a second.")]
    ball: Ball | None = None
    players: Annotated[tuple[Player, ...], Meta(max_length=60)]
    tag: Tag | None = None
    period: Period | None = None
    clock_s: Clock | None = None
    simulated: bool = False
