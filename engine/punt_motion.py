"""Where the ball and the players are during a flight, when a frame has lost or misplaced them."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from itertools import islice
from math import hypot
from typing import NamedTuple

from msgspec.structs import replace

from engine.frames import FRAMES_PER_S, Frame, Player
from engine.punt_formation import Sighting

# Past this speed the sensor has jumped.
JUMP_YD_S = 40.0
VELOCITY_FRAMES = 3
PLAYERS_ON_FIELD = 22

_BALL_CARRIED_FRAMES = 5
_PLAYER_CARRIED_FRAMES = 10
# How far from its course a ball may be seen: this much, and more for each frame since the last.
_OFF_COURSE_YD = 1.2
_OFF_COURSE_YD_A_FRAME = 0.3
# More than the bend that a kick itself puts in the ball's path.
_SPIKE_YD = 1.8
_SPRINT_YD_S = 12.0


class BallFix(NamedTuple):
    x: float
    y: float
    vx: float
    vy: float
    # Over the last step alone, which shows a stall before the velocity does.
    step_yd_s: float
    estimated: bool


class BallTrack:
    """A ball that is missing, or seen once far off its course, is carried on along that course."""

    def __init__(self, sightings: Iterable[Sighting]) -> None:
        self._sightings = deque(sightings, maxlen=VELOCITY_FRAMES + 1)
        self._off_course: Sighting | None = None
        self.last_seen = self._fix()

    def follow(self, frame: Frame) -> BallFix | None:
        last, frames = self.last_seen, frame.frame - self._sightings[-1].frame
        x, y = last.x + last.vx * frames / FRAMES_PER_S, last.y + last.vy * frames / FRAMES_PER_S
        if frame.ball:
            seen = Sighting(frame.frame, frame.ball.x, frame.ball.y)
            off_course, self._off_course = self._off_course, None
            if hypot(seen.x - x, seen.y - y) <= _OFF_COURSE_YD + _OFF_COURSE_YD_A_FRAME * frames:
                self._sightings.append(seen)
            elif off_course and _agree(off_course, seen):
                # Two sightings agree, so it was the course that was wrong.
                self._sightings.clear()
                self._sightings.extend((off_course, seen))
            else:
                self._off_course = seen
            if not self._off_course:
                self.last_seen = self._fix()
                return self.last_seen
        return last._replace(x=x, y=y, estimated=True) if frames <= _BALL_CARRIED_FRAMES else None

    def _fix(self) -> BallFix:
        first, previous, seen = self._sightings[0], self._sightings[-2], self._sightings[-1]
        step_yd_s = hypot(*velocity(previous, seen))
        return BallFix(seen.x, seen.y, *velocity(first, seen), step_yd_s, estimated=False)


def is_spike(before: Sighting, seen: Sighting, after: Sighting) -> bool:
    """Whether the ball was seen well off the line between its neighbours, which agree."""
    share = (seen.frame - before.frame) / (after.frame - before.frame)
    x, y = before.x + share * (after.x - before.x), before.y + share * (after.y - before.y)
    allowed_yd = _SPIKE_YD * (after.frame - before.frame) / 2
    return hypot(seen.x - x, seen.y - y) > allowed_yd and _agree(before, after)


def _agree(earlier: Sighting, later: Sighting) -> bool:
    return hypot(*velocity(earlier, later)) <= JUMP_YD_S


def players_in(frames: Sequence[Frame]) -> Sequence[Player]:
    """Those of the last frame, and any whose id has just dropped out, carried on his way."""
    now = frames[-1]
    if len(now.players) >= PLAYERS_ON_FIELD:
        return now.players
    players = {(player.team, player.id): player for player in now.players}
    # A man with no id may be the very one whose id is gone.
    if len(players) < len(now.players) or any(name is None for _, name in players):
        return now.players
    for earlier in islice(reversed(frames), 1, None):
        gone_frames = now.frame - earlier.frame
        if gone_frames > _PLAYER_CARRIED_FRAMES or len(players) >= PLAYERS_ON_FIELD:
            break
        for player in earlier.players:
            if player.id is not None and (player.team, player.id) not in players:
                players[player.team, player.id] = _carried(player, gone_frames / FRAMES_PER_S)
    # A side of twelve means that the tracker has renamed someone.
    largest_side = max(Counter(team for team, _ in players).values(), default=0)
    return list(players.values()) if 2 * largest_side <= PLAYERS_ON_FIELD else now.players


def _carried(player: Player, gone_s: float) -> Player:
    vx, vy = player.vx or 0.0, player.vy or 0.0
    return replace(player, x=player.x + vx * gone_s, y=player.y + vy * gone_s, vx=vx, vy=vy)


def velocity(earlier: Sighting, later: Sighting) -> tuple[float, float]:
    per_s = FRAMES_PER_S / (later.frame - earlier.frame)
    return (later.x - earlier.x) * per_s, (later.y - earlier.y) * per_s


def estimate_velocity(player: Player, frames: Sequence[Frame]) -> tuple[float, float]:
    """From where he last was: by his id or, without one, as the nearest of his side."""
    now = Sighting(frames[-1].frame, player.x, player.y)
    for back in range(2, min(len(frames), VELOCITY_FRAMES + 1) + 1):
        earlier = frames[-back]
        velocities = [
            velocity(Sighting(earlier.frame, other.x, other.y), now)
            for other in earlier.players
            if other.id == player.id and other.team == player.team
        ]
        slowest = min(velocities, key=lambda each: hypot(*each), default=None)
        if slowest and hypot(*slowest) <= _SPRINT_YD_S:
            return slowest
    return 0.0, 0.0
