"""Finds each punt in a game's frames as they arrive, from that frame and earlier ones alone.

A play waits until the ball keeps up a kick's speed along the field, and then asks whether the
frames before it show a punt. It is in flight until an `arrival` tag, until the ball moves like one
that has come down, or for `MAX_FLIGHT_S`. A play has at most one flight.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

from engine.events import Side, opponent
from engine.frames import FRAMES_PER_S, Frame, Player
from engine.punt_formation import MIN_PLAYERS_A_SIDE, Sighting, punting_team
from models.punt_features import FIELD_WIDTH_YD, Mover, PuntRow, punt_row

MAX_FLIGHT_S = 5.5

_FRAMES_KEPT = 6 * FRAMES_PER_S
_PLAYS_REMEMBERED = 512
_STRAY_PLAY_FRAMES = 2
_LEAP_FRAMES = 5 * FRAMES_PER_S

# Faster than a punter carries the ball; past the upper speed the sensor has jumped.
_LAUNCH_YD_S = 10.0
_JUMP_YD_S = 40.0
_LAUNCH_FRAMES = 5
_TAGGED_LAUNCH_FRAMES = 2
_TAG_HOLDS_FRAMES = 15
_VELOCITY_FRAMES = 3
_SPRINT_YD_S = 12.0

# Until then a slow ball is a sensor catching up, and a player under it is at the line.
_MIN_FLIGHT_S = 2.0
_DOWN_YD_S = 4.5
_CATCH_RADIUS_YD = 1.0
_OUT_BY_YD = 1.0
# A feed with no tags will not say that the ball is down, so motion decides, and errs early.
_UNTAGGED_DOWN_YD_S = 7.5
_UNTAGGED_CATCH_RADIUS_YD = 2.0
_UNTAGGED_MAX_FLIGHT_S = 4.8


class InFlight(NamedTuple):
    row: PuntRow
    receiving_team: Side
    flight_s: float


class PuntFinder:
    """One for each game."""

    def __init__(self) -> None:
        self._play: _Play | None = None
        self._interrupted: _Play | None = None
        self._plays_seen: dict[str, None] = {}

    @property
    def in_flight(self) -> bool:
        return self._play is not None and self._play.flight is not None

    def observe(self, frame: Frame) -> InFlight | None:
        """The punt at this frame, if one is in the air and the frame shows enough of it."""
        play = self._play
        if play is None or play.id != frame.play:
            play = self._change_play(frame)
        return play.observe(frame) if play else None

    def _change_play(self, frame: Frame) -> "_Play | None":
        current, interrupted = self._play, self._interrupted
        if frame.play not in self._plays_seen:
            self._plays_seen[frame.play] = None
            if len(self._plays_seen) > _PLAYS_REMEMBERED:
                del self._plays_seen[next(iter(self._plays_seen))]
            self._play, self._interrupted = _Play(frame.play), current
            return self._play
        # A frame or two under another id is a stray, and must not cost the rest of the play.
        if (
            current
            and interrupted
            and interrupted.id == frame.play
            and interrupted.frames[-1].frame < frame.frame
            and len(current.frames) <= _STRAY_PLAY_FRAMES
        ):
            del self._plays_seen[current.id]
            self._play, self._interrupted = interrupted, None
            return interrupted
        return None


@dataclass(frozen=True, slots=True)
class _Flight:
    kicking_team: Side
    direction: int
    kick_frame: int


class _Play:
    def __init__(self, play_id: str) -> None:
        self.id = play_id
        self.frames: deque[Frame] = deque(maxlen=_FRAMES_KEPT)
        self.flight: _Flight | None = None
        self._over = False
        self._leap_frame: int | None = None
        self._has_tags = False
        self._punt_tag_frame: int | None = None
        self._sightings: deque[Sighting] = deque(maxlen=_VELOCITY_FRAMES + 1)
        # Where the ball's present run at a kick's speed began, its way, and its steps so far.
        self._launch: Sighting | None = None
        self._direction = 0
        self._steps = 0
        self._judged_with_tag: bool | None = None

    def observe(self, frame: Frame) -> InFlight | None:
        if self._over or not self._is_next(frame.frame):
            return None
        self.frames.append(frame)
        if frame.tag:
            self._note_tag(frame)
        if self.flight and self._flight_s(self.flight) > self._longest_flight_s():
            self._end()
        if self._over or frame.ball is None:
            return None
        ball = Sighting(frame.frame, frame.ball.x, frame.ball.y)
        self._sightings.append(ball)
        if len(self._sightings) < 2:
            return None
        if self.flight is None:
            self.flight = self._find_kick(self._sightings[-2], ball)
        return self._follow(self.flight, frame) if self.flight else None

    def _is_next(self, number: int) -> bool:
        """A far leap ahead counts once a second frame bears it out, or one could blind the play."""
        if not self.frames:
            return True
        step = number - self.frames[-1].frame
        if step <= _LEAP_FRAMES:
            return step > 0
        leap, self._leap_frame = self._leap_frame, number
        return leap is not None and 0 < number - leap <= _LEAP_FRAMES

    def _note_tag(self, frame: Frame) -> None:
        self._has_tags = True
        if frame.tag == "punt":
            self._punt_tag_frame = frame.frame
        elif frame.tag == "pass" and self._punt_tag_frame is None:
            self._end()
        elif frame.tag == "arrival" and (self.flight or self._is_tagged_punt(frame.frame)):
            self._end()

    def _is_tagged_punt(self, number: int) -> bool:
        tag_frame = self._punt_tag_frame
        return tag_frame is not None and number - tag_frame <= _TAG_HOLDS_FRAMES

    def _end(self) -> None:
        self.flight, self._over = None, True

    def _flight_s(self, flight: _Flight) -> float:
        return (self.frames[-1].frame - flight.kick_frame) / FRAMES_PER_S

    def _longest_flight_s(self) -> float:
        return MAX_FLIGHT_S if self._has_tags else _UNTAGGED_MAX_FLIGHT_S

    def _find_kick(self, previous: Sighting, ball: Sighting) -> _Flight | None:
        along_yd_s = (ball.x - previous.x) * FRAMES_PER_S / (ball.frame - previous.frame)
        if not _LAUNCH_YD_S <= abs(along_yd_s) <= _JUMP_YD_S:
            self._launch = None
            return None
        direction = 1 if along_yd_s > 0 else -1
        if self._launch is None or direction != self._direction:
            self._launch, self._direction = previous, direction
            self._steps, self._judged_with_tag = 0, None
        self._steps += 1
        tagged = self._is_tagged_punt(ball.frame)
        frames_needed = _TAGGED_LAUNCH_FRAMES if tagged else _LAUNCH_FRAMES
        if self._steps < 2 or ball.frame - self._launch.frame < frames_needed:
            return None
        # Looking back is the costly step, and only a late tag can change its answer.
        if self._judged_with_tag == tagged:
            return None
        self._judged_with_tag = tagged
        team = punting_team(self.frames, self._launch, direction, tagged)
        if team is None:
            return None
        while self._sightings[0].frame < self._launch.frame:
            self._sightings.popleft()
        return _Flight(team, direction, self._launch.frame)

    def _follow(self, flight: _Flight, frame: Frame) -> InFlight | None:
        flight_s = self._flight_s(flight)
        ball = self._sightings[-1]
        step_yd_s = hypot(*_velocity(self._sightings[-2], ball))
        if step_yd_s > _JUMP_YD_S:
            self._sightings.clear()
            self._sightings.append(ball)
            return None
        vx, vy = _velocity(self._sightings[0], ball)
        # Half a turn, when needed, puts the receivers' goal line at x = 0.
        turn = -flight.direction
        x0, y0 = (-10.0, 0.0) if turn > 0 else (110.0, FIELD_WIDTH_YD)
        kickers: list[Mover] = []
        receivers: list[Mover] = []
        for player in frame.players:
            player_vx, player_vy = player.vx, player.vy
            if player_vx is None or player_vy is None:
                player_vx, player_vy = _estimate_velocity(player, self.frames)
            (kickers if player.team == flight.kicking_team else receivers).append(
                Mover(
                    x0 + turn * player.x, y0 + turn * player.y, turn * player_vx, turn * player_vy
                )
            )
        moving = Mover(x0 + turn * ball.x, y0 + turn * ball.y, turn * vx, turn * vy)
        if flight_s >= _MIN_FLIGHT_S and self._has_come_down(moving, step_yd_s, receivers):
            self._end()
            return None
        if min(len(kickers), len(receivers)) < MIN_PLAYERS_A_SIDE or -moving.vx < _DOWN_YD_S / 2:
            return None
        row = punt_row(moving, kickers, receivers, flight_s)
        return InFlight(row, opponent(flight.kicking_team), flight_s)

    def _has_come_down(self, ball: Mover, step_yd_s: float, receivers: Sequence[Mover]) -> bool:
        if self._has_tags:
            is_slow, radius_yd = step_yd_s < _DOWN_YD_S, _CATCH_RADIUS_YD
        else:
            is_slow = step_yd_s < _DOWN_YD_S or hypot(ball.vx, ball.vy) < _UNTAGGED_DOWN_YD_S
            radius_yd = _UNTAGGED_CATCH_RADIUS_YD
        is_in_play = -_OUT_BY_YD < ball.y < FIELD_WIDTH_YD + _OUT_BY_YD and ball.x > -10
        if is_slow or not is_in_play or ball.vx > 0:
            return True
        # The ball passes over blockers, who run with it; the returner waits for it.
        returner = min(receivers, default=None)
        return (
            returner is not None
            and hypot(returner.x - ball.x, returner.y - ball.y) < radius_yd
            and ball.vx < returner.vx
        )


def _velocity(earlier: Sighting, later: Sighting) -> tuple[float, float]:
    per_s = FRAMES_PER_S / (later.frame - earlier.frame)
    return (later.x - earlier.x) * per_s, (later.y - earlier.y) * per_s


def _estimate_velocity(player: Player, frames: Sequence[Frame]) -> tuple[float, float]:
    """From where he last was: by his id or, without one, as the nearest of his side."""
    now = Sighting(frames[-1].frame, player.x, player.y)
    for back in range(2, min(len(frames), _VELOCITY_FRAMES + 1) + 1):
        earlier = frames[-back]
        velocities = [
            _velocity(Sighting(earlier.frame, other.x, other.y), now)
            for other in earlier.players
            if other.id == player.id and other.team == player.team
        ]
        slowest = min(velocities, key=lambda velocity: hypot(*velocity), default=None)
        if slowest and hypot(*slowest) <= _SPRINT_YD_S:
            return slowest
    return 0.0, 0.0
