"""Whether a ball that has just left at speed was punted, judged from the frames before it.

The teams must have been set at a line of scrimmage, which rules out kickoffs, and the ball must
leave from well behind that line. Then any two of three signs make it a punt: a lone punter, a deep
returner, a long snap. So no one missing player hides it, and no deep safety fakes it. Tags stray,
so a `punt` tag counts as a sign only beside a long snap.
"""

from collections.abc import Sequence
from statistics import median_high
from typing import NamedTuple

from engine.events import Side
from engine.frames import Frame

# With fewer of a side in view, neither its formation nor its coverage can be judged.
MIN_PLAYERS_A_SIDE = 6

_SEARCH_STEP_FRAMES = 4
_SET_BEFORE_KICK_FRAMES = 12
# Depths are from the kicking team's median player, who stands about a yard behind the ball.
_LINE_THICKNESS_YD = 3.0
_OPPONENT_WITHIN_YD = 4.0
_KICK_DEPTH_YD = 3.0
_PUNTER_DEPTH_YD = 8.0
_DEEPER_THAN_ANY_PUNTER_YD = 19.0
# A place kicker stands as deep as a punter in his end zone, but with a holder beside him.
_PUNTER_ALONE_BY_YD = 4.0
_RETURNER_DEPTH_YD = 20.0
# A holder takes the snap at 8 yards, and a passer needs 2 seconds to carry it back 10.
_LONG_SNAP_YD = 10.0
_LONG_SNAP_FRAMES = 12
# The tracked ball can overshoot a holder for a frame or two.
_LONG_SNAP_SIGHTINGS = 3


class Sighting(NamedTuple):
    """The ball at a frame."""

    frame: int
    x: float
    y: float


def punting_team(
    frames: Sequence[Frame], launch: Sighting, direction: int, tagged: bool
) -> Side | None:
    """The side that punted from `launch` towards `direction` (+1 or -1 in x), if either did."""
    before = [frame for frame in frames if frame.frame <= launch.frame]
    other_signs = (1 + tagged) if _had_long_snap(before, direction) else 0
    # The oldest frames come first, for a feed that starts only at the snap.
    for frame in before[::_SEARCH_STEP_FRAMES]:
        if launch.frame - frame.frame < _SET_BEFORE_KICK_FRAMES:
            break
        home = sorted(p.x * direction for p in frame.players if p.team == "home")
        away = sorted(p.x * direction for p in frame.players if p.team == "away")
        if min(len(home), len(away)) < MIN_PLAYERS_A_SIDE:
            continue
        home_kicks = median_high(home) < median_high(away)
        kickers, receivers = (home, away) if home_kicks else (away, home)
        line = median_high(kickers)
        is_set = (
            kickers[-1] - line <= _LINE_THICKNESS_YD
            and -_LINE_THICKNESS_YD <= receivers[0] - line <= _OPPONENT_WITHIN_YD
            and line - kickers[0] < _DEEPER_THAN_ANY_PUNTER_YD
            and line - launch.x * direction >= _KICK_DEPTH_YD
        )
        has_punter = (
            line - kickers[0] >= _PUNTER_DEPTH_YD and kickers[1] - kickers[0] >= _PUNTER_ALONE_BY_YD
        )
        has_returner = receivers[-1] - line >= _RETURNER_DEPTH_YD
        if is_set and has_punter + has_returner + other_signs >= 2:
            return "home" if home_kicks else "away"
    return None


def _had_long_snap(frames: Sequence[Frame], direction: int) -> bool:
    track = [(frame.frame, frame.ball.x * direction) for frame in frames if frame.ball]
    start = deep_sightings = 0
    for number, along in track:
        while number - track[start][0] > _LONG_SNAP_FRAMES:
            start += 1
        deep_sightings += track[start][1] - along >= _LONG_SNAP_YD
    return deep_sightings >= _LONG_SNAP_SIGHTINGS
