"""One frame of a punt as a row of numbers, for training and serving alike.

Positions are as the paper has them: `x` is yards from the receiving team's goal line, so the
return goes towards +x and the kick towards -x.
"""

from collections.abc import Sequence
from itertools import repeat
from math import dist, hypot
from typing import NamedTuple

from msgspec import Struct

FIELD_WIDTH_YD = 160 / 3
_TEAM_SIZE = 11
_DEFENDER_RADIUS_YD = 2
_BLOCKER_RADIUS_YD = 5
_ALONE_BY_YD = 8
# A rough guess at where the ball will come down, before the network makes a better one.
_USUAL_HANG_S = 4.5
_SPEED_KEPT = 0.8
COVER_MEN = 3


class Mover(Struct, frozen=True, order=True, gc=False):
    x: float
    y: float
    vx: float
    vy: float


class PuntRow(NamedTuple):
    # The paper's ten. Its defenders are the kicking team.
    ball_yard_line: float
    defender_distance_yd: float
    defenders_near_ball: float
    blockers_near_ball: float
    defender_upfield_yd_s: float
    defender_lateral_yd_s: float
    ball_to_sideline_yd: float
    inside_end_zone: float
    inside_10: float
    inside_20: float
    # The flight and the returner.
    flight_s: float
    ball_downfield_yd_s: float
    ball_outward_yd_s: float
    ball_bound_past_10_yd: float
    returner_known: float
    returner_yard_line: float
    returner_inside_15_yd: float
    returner_to_sideline_yd: float
    returner_speed_yd_s: float
    returner_upfield_yd_s: float
    returner_to_ball_yd: float
    returner_to_flight_line_yd: float
    returner_room_yd: float
    returner_second_room_yd: float
    # A model of format 1 takes only the fields above.
    ball_y: float
    ball_vy: float
    ball_mean_vx: float
    ball_mean_vy: float
    returner_y: float
    returner_vy: float
    # The three defenders nearest the rough landing spot. `free_yd` is to the nearest blocker.
    cover1_x: float
    cover1_y: float
    cover1_speed_yd_s: float
    cover1_free_yd: float
    cover2_x: float
    cover2_y: float
    cover2_speed_yd_s: float
    cover2_free_yd: float
    cover3_x: float
    cover3_y: float
    cover3_speed_yd_s: float
    cover3_free_yd: float


PAPER_WIDTH = PuntRow._fields.index("flight_s")
FORMAT_1_WIDTH = PuntRow._fields.index("ball_y")


def punt_row(
    ball: Mover, kickers: Sequence[Mover], receivers: Sequence[Mover], flight_s: float, kick: Mover
) -> PuntRow:
    """Needs three kickers and two receivers. The returner is the deepest receiver."""
    x, y, vx, vy = ball.x, ball.y, ball.vx, ball.vy
    returner, *blockers = sorted(receivers)
    kicker_spots = [(man.x, man.y) for man in kickers]
    blocker_spots = [(man.x, man.y) for man in blockers]
    to_ball_yd = _distances_yd((x, y), kicker_spots)
    closest_yd = min(to_ball_yd)
    closest = kickers[to_ball_yd.index(closest_yd)]
    room_yd = sorted(_distances_yd((returner.x, returner.y), kicker_spots))
    # With a receiver untracked, the deepest in view may be a blocker, unless he stands alone.
    returner_known = len(receivers) >= _TEAM_SIZE or blockers[0].x - returner.x >= _ALONE_BY_YD
    off_line_yd = abs((returner.x - x) * vy - (returner.y - y) * vx) / max(hypot(vx, vy), 1.0)
    left_s = max(_USUAL_HANG_S - flight_s, 0.0) * _SPEED_KEPT
    to_landing_yd = _distances_yd((x + vx * left_s, y + vy * left_s), kicker_spots)
    first, second, third = [
        man for _, man in sorted(zip(to_landing_yd, kickers, strict=True))[:COVER_MEN]
    ]
    return PuntRow(
        ball_yard_line=x,
        defender_distance_yd=closest_yd,
        defenders_near_ball=len([yards for yards in to_ball_yd if yards <= _DEFENDER_RADIUS_YD]),
        blockers_near_ball=len(
            [
                spot
                for spot in blocker_spots
                if spot[0] > returner.x and dist(spot, (x, y)) <= _BLOCKER_RADIUS_YD
            ]
        ),
        defender_upfield_yd_s=closest.vx,
        defender_lateral_yd_s=abs(closest.vy),
        ball_to_sideline_yd=_to_sideline_yd(y),
        inside_end_zone=float(x <= 0),
        inside_10=float(x <= 10),
        inside_20=float(x <= 20),
        flight_s=flight_s,
        ball_downfield_yd_s=-vx,
        ball_outward_yd_s=vy if y > FIELD_WIDTH_YD / 2 else -vy,
        ball_bound_past_10_yd=max(10 - (x + vx * left_s), 0.0),
        returner_known=float(returner_known),
        returner_yard_line=returner.x,
        returner_inside_15_yd=max(15 - returner.x, 0.0),
        returner_to_sideline_yd=_to_sideline_yd(returner.y),
        returner_speed_yd_s=hypot(returner.vx, returner.vy),
        returner_upfield_yd_s=returner.vx,
        returner_to_ball_yd=hypot(returner.x - x, returner.y - y),
        returner_to_flight_line_yd=off_line_yd,
        returner_room_yd=room_yd[0],
        returner_second_room_yd=room_yd[1],
        ball_y=y,
        ball_vy=vy,
        ball_mean_vx=(x - kick.x) / flight_s,
        ball_mean_vy=(y - kick.y) / flight_s,
        returner_y=returner.y,
        returner_vy=returner.vy,
        cover1_x=first.x,
        cover1_y=first.y,
        cover1_speed_yd_s=hypot(first.vx, first.vy),
        cover1_free_yd=min(_distances_yd((first.x, first.y), blocker_spots)),
        cover2_x=second.x,
        cover2_y=second.y,
        cover2_speed_yd_s=hypot(second.vx, second.vy),
        cover2_free_yd=min(_distances_yd((second.x, second.y), blocker_spots)),
        cover3_x=third.x,
        cover3_y=third.y,
        cover3_speed_yd_s=hypot(third.vx, third.vy),
        cover3_free_yd=min(_distances_yd((third.x, third.y), blocker_spots)),
    )


def _distances_yd(spot: tuple[float, float], others: list[tuple[float, float]]) -> list[float]:
    return list(map(dist, repeat(spot), others))


def _to_sideline_yd(y: float) -> float:
    return max(min(y, FIELD_WIDTH_YD - y), 0.0)
