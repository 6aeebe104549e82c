"""Finds each punt in a game's frames as they arrive, from that frame and earlier ones alone.

A play waits until the ball keeps up a kick's speed along the field, and then asks whether the
frames before it show a punt. It is in flight until an `arrival` tag, until the ball moves like one
that has come down, or for `MAX_FLIGHT_S`. A play has at most one flight.
"""

from collections import deque
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

from engine.events import Side, opponent
from engine.frames import FRAMES_PER_S, Frame
from engine.punt_formation import MIN_PLAYERS_A_SIDE, Sighting, punting_team
from engine.punt_motion import (
    JUMP_YD_S,
    VELOCITY_FRAMES,
    BallFix,
    BallTrack,
    estimate_velocity,
    is_spike,
    players_in,
    velocity,
)
from models.punt_features import FIELD_WIDTH_YD, Mover, PuntRow, punt_row

MAX_FLIGHT_S = 5.5

_FRAMES_KEPT = 6 * FRAMES_PER_S
_PLAYS_REMEMBERED = 512
_STRAY_PLAY_FRAMES = 2
_LEAP_FRAMES = 5 * FRAMES_PER_S

# Faster than a punter carries the ball.
_LAUNCH_YD_S = 10.0
_LAUNCH_STEPS = 4
_TAGGED_LAUNCH_STEPS = 2
_TAG_HOLDS_FRAMES = 15

# Before this a player under the ball is at the line.
_MIN_FLIGHT_S = 2.0
# The sensor often stalls near the top of the flight and then catches up.
_STALLS_UNTIL_S = 3.2
_OUT_BY_YD = 1.0


@dataclass(frozen=True, slots=True)
class Flight:
    kicking_team: Side
    # +1 where the kick goes towards higher x.
    direction: int
    kick: Sighting

    def from_receivers(self, x: float, y: float, vx: float, vy: float) -> Mover:
        """Half a turn, when needed, puts the receivers' goal line at x = 0."""
        if self.direction < 0:
            return Mover(x - 10, y, vx, vy)
        return Mover(110 - x, FIELD_WIDTH_YD - y, -vx, -vy)

    def on_field(self, yard_line: float, y: float) -> tuple[float, float]:
        """Undoes `from_receivers`."""
        return (yard_line + 10, y) if self.direction < 0 else (110 - yard_line, FIELD_WIDTH_YD - y)


class InFlight(NamedTuple):
    row: PuntRow
    flight: Flight
    # In the frames' own coordinates.
    ball: BallFix
    # The kicking team and then the receivers, placed as in `row`.
    sides: tuple[Sequence[Mover], Sequence[Mover]]

    @property
    def receiving_team(self) -> Side:
        return opponent(self.flight.kicking_team)

    @property
    def flight_s(self) -> float:
        return self.row.flight_s


class PuntFinder:
    """One for each game."""

    def __init__(self) -> None:
        self._play: _Play | None = None
        self._interrupted: _Play | None = None
        self._plays_seen: dict[str, None] = {}

    @property
    def in_flight(self) -> bool:
        play = self._play
        if play and len(play.frames) <= _STRAY_PLAY_FRAMES:
            # These frames may yet prove to be strays.
            play = self._interrupted
        return play is not None and play.flight is not None

    def observe(self, frame: Frame) -> InFlight | None:
        """The punt at this frame, if one is in the air and the frame shows enough of it."""
        play = self._play
        if play is None or play.id != frame.play:
            play = self._change_play(frame)
        elif len(play.frames) > _STRAY_PLAY_FRAMES:
            # It can no longer resume, and its frames are half of a game's memory.
            self._interrupted = None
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


class _Caution(NamedTuple):
    """When motion alone says that the ball is down."""

    slowest_yd_s: float
    catch_radius_yd: float
    longest_flight_s: float


_WITH_TAGS = _Caution(4.5, 1.0, MAX_FLIGHT_S)
# A feed with no tags will not say that the ball is down, so motion decides, and errs early.
_WITHOUT_TAGS = _Caution(7.0, 2.0, 4.8)


@dataclass(slots=True)
class _Run:
    """The ball keeping up a kick's speed along the field."""

    launch: Sighting
    direction: int
    fast_steps: int = 0
    last_fast_frame: int = 0
    judged_with_tag: bool | None = None


class _Play:
    def __init__(self, play_id: str) -> None:
        self.id = play_id
        self.frames: deque[Frame] = deque(maxlen=_FRAMES_KEPT)
        self.flight: Flight | None = None
        self._over = False
        self._leap_frame: int | None = None
        self._caution = _WITHOUT_TAGS
        self._punt_tag_frame: int | None = None
        self._sightings: deque[Sighting] = deque(maxlen=VELOCITY_FRAMES + 1)
        self._run: _Run | None = None
        self._run_before: _Run | None = None
        self._track: BallTrack | None = None

    def observe(self, frame: Frame) -> InFlight | None:
        if self._over or not self._is_next(frame.frame):
            return None
        self.frames.append(frame)
        if frame.tag:
            self._note_tag(frame)
        if self.flight and self._flight_s(self.flight) > self._caution.longest_flight_s:
            self._end()
        if self.flight and self._track:
            fix = self._track.follow(frame)
            return self._follow(self.flight, fix) if fix else None
        if self._over or frame.ball is None:
            return None
        self._sightings.append(Sighting(frame.frame, frame.ball.x, frame.ball.y))
        if len(self._sightings) < 2:
            return None
        if len(self._sightings) > 2 and is_spike(*list(self._sightings)[-3:]):
            # It would break the kick's run in two, and put the launch well down the field.
            del self._sightings[-2]
            self._run = self._run_before
        self._run_before = self._run and copy(self._run)
        self.flight = flight = self._find_kick(self._sightings[-2], self._sightings[-1])
        if flight is None:
            return None
        self._track = BallTrack(seen for seen in self._sightings if seen.frame >= flight.kick.frame)
        return self._follow(flight, self._track.last_seen)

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
        self._caution = _WITH_TAGS
        if frame.tag == "punt":
            self._punt_tag_frame = frame.frame
        is_fake = frame.tag == "pass" and self._punt_tag_frame is None
        # An arrival with no kick before it is a stray.
        is_kicked = self.flight is not None or self._is_tagged_punt(frame.frame)
        if is_fake or (frame.tag == "arrival" and is_kicked):
            self._end()

    def _is_tagged_punt(self, number: int) -> bool:
        tag_frame = self._punt_tag_frame
        return tag_frame is not None and number - tag_frame <= _TAG_HOLDS_FRAMES

    def _end(self) -> None:
        self.flight, self._over = None, True

    def _flight_s(self, flight: Flight) -> float:
        return (self.frames[-1].frame - flight.kick.frame) / FRAMES_PER_S

    def _find_kick(self, previous: Sighting, ball: Sighting) -> Flight | None:
        run = self._run
        along_yd_s, _ = velocity(previous, ball)
        if not _LAUNCH_YD_S <= abs(along_yd_s) <= JUMP_YD_S:
            # One stutter or jump of the sensor does not break a run.
            if run and previous.frame != run.last_fast_frame:
                self._run = None
            return None
        direction = 1 if along_yd_s > 0 else -1
        if run is None or run.direction != direction:
            run = self._run = _Run(previous, direction)
        run.fast_steps += 1
        run.last_fast_frame = ball.frame
        tagged = self._is_tagged_punt(ball.frame)
        steps_needed = _TAGGED_LAUNCH_STEPS if tagged else _LAUNCH_STEPS
        # Looking back is the costly step, and only a late tag can change its answer.
        if run.fast_steps < steps_needed or run.judged_with_tag == tagged:
            return None
        run.judged_with_tag = tagged
        team = punting_team(self.frames, run.launch, direction, tagged)
        return Flight(team, direction, run.launch) if team else None

    def _follow(self, flight: Flight, fix: BallFix) -> InFlight | None:
        flight_s = self._flight_s(flight)
        ball = flight.from_receivers(fix.x, fix.y, fix.vx, fix.vy)
        kickers: list[Mover] = []
        receivers: list[Mover] = []
        for player in players_in(self.frames):
            vx, vy = player.vx, player.vy
            if vx is None or vy is None:
                vx, vy = estimate_velocity(player, self.frames)
            side = kickers if player.team == flight.kicking_team else receivers
            side.append(flight.from_receivers(player.x, player.y, vx, vy))

        is_slow = ball.vx > 0 or hypot(ball.vx, ball.vy) < self._caution.slowest_yd_s
        if (is_slow and flight_s >= _STALLS_UNTIL_S) or (
            flight_s >= _MIN_FLIGHT_S and (_is_out(ball) or self._is_caught(ball, receivers))
        ):
            self._end()
            return None
        is_doubtful = is_slow or fix.step_yd_s < _WITH_TAGS.slowest_yd_s
        if is_doubtful or min(len(kickers), len(receivers)) < MIN_PLAYERS_A_SIDE:
            return None
        kick = flight.from_receivers(flight.kick.x, flight.kick.y, 0, 0)
        row = punt_row(ball, kickers, receivers, flight_s, kick)
        return InFlight(row, flight, fix, (kickers, receivers))

    def _is_caught(self, ball: Mover, receivers: Sequence[Mover]) -> bool:
        returner = min(receivers, default=None)
        return (
            returner is not None
            and hypot(returner.x - ball.x, returner.y - ball.y) < self._caution.catch_radius_yd
        )


def _is_out(ball: Mover) -> bool:
    return ball.x < -10 or not -_OUT_BY_YD < ball.y < FIELD_WIDTH_YD + _OUT_BY_YD
