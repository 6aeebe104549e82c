"""What publishers send on `gainline/track/LEAGUE/GAME`: one message a frame, ten a second.

Yards throughout. `x` runs 0 to 120 with the goal lines at 10 and 110, and `y` 0 to 53.33.
"""

from typing import Annotated, Literal

from msgspec import Meta

from engine.events import Clock, Envelope, Name, Period, Side, Strict

FRAMES_PER_S = 10
MAX_FRAME = 2**31
MAX_PLAYERS = 60
MIN_X, MAX_X = -30, 150
MIN_Y, MAX_Y = -30, 85
MAX_SPEED_YD_S = 50

AlongField = Annotated[float, Meta(ge=MIN_X, le=MAX_X)]
AcrossField = Annotated[float, Meta(ge=MIN_Y, le=MAX_Y)]
Velocity = Annotated[
    float, Meta(ge=-MAX_SPEED_YD_S, le=MAX_SPEED_YD_S, description="Yards a second.")
]
FrameNumber = Annotated[
    int, Meta(ge=0, le=MAX_FRAME, description="Rises by one every tenth of a second.")
]
# What an operator or a tracking system marked at this frame. `arrival` is whatever ends a kick's
# flight. `pass` tells a fake punt from a real one, which motion without a ball height cannot.
Tag = Literal["snap", "punt", "pass", "arrival"]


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
    frame: FrameNumber
    ball: Ball | None = None
    players: Annotated[tuple[Player, ...], Meta(max_length=MAX_PLAYERS)]
    tag: Tag | None = None
    period: Period | None = None
    clock_s: Clock | None = None
    simulated: bool = False
