"""A made-up punt, for the sample games and for tests. Its frames are marked `simulated`.

A spot is one complex number: yards ahead of the line of scrimmage, and yards across the field.
The timings and speeds follow real punts. The return is not simulated.
"""

from dataclasses import dataclass
from random import Random

from engine.events import Side, opponent
from engine.frames import FRAMES_PER_S, Ball, Frame, Player, Tag
from models.punt_features import FIELD_WIDTH_YD

# From nearer than this, teams kick a field goal or go for it, and no punt would stay in the field.
MIN_YARDS_TO_GOAL = 25

_SNAP_FRAME = 10
_SNAP_FLIGHT_FRAMES = 8
_PUNTER_DEPTH_YD = 14.5
_PUNTER_STRIDE_YD = 3.5
_HASH_FROM_MIDDLE_YD = 3.1
# The ball ends its flight at about half the speed at which it began.
_SLOWING = 0.35
_ACCELERATION_YD_S2 = 7.0
_LINE_SPLITS_YD = (0.0, -1.3, 1.3, -2.6, 2.6, -3.9, 3.9)
_GUNNER_FROM_SIDELINE_YD = 8.0


@dataclass
class _Runner:
    team: Side
    spot: complex
    target: complex
    release_frame: int
    top_speed_yd_s: float
    velocity: complex = 0j

    def run(self, frame: int) -> None:
        if frame <= self.release_frame:
            return
        gap = self.target - self.spot
        # Slowing as the gap closes brings him to rest on his target.
        wanted = 2 * gap * min(1.0, self.top_speed_yd_s / max(2 * abs(gap), 1e-9))
        change = wanted - self.velocity
        most_change = _ACCELERATION_YD_S2 / FRAMES_PER_S
        self.velocity += change * min(1.0, most_change / max(abs(change), 1e-9))
        self.spot += self.velocity / FRAMES_PER_S


@dataclass(frozen=True)
class _Kick:
    snap_spot: complex
    punter_spot: complex
    landing: complex
    kick_frame: int
    catch_frame: int

    def ball(self, frame: int) -> complex:
        caught_frame = _SNAP_FRAME + _SNAP_FLIGHT_FRAMES
        if frame <= caught_frame:
            share = max(frame - _SNAP_FRAME, 0) / _SNAP_FLIGHT_FRAMES
            return self.snap_spot + share * (self.punter_spot - self.snap_spot)
        if frame <= self.kick_frame:
            share = (frame - caught_frame) / (self.kick_frame - caught_frame)
            return self.punter_spot + share * _PUNTER_STRIDE_YD
        boot = self.punter_spot + _PUNTER_STRIDE_YD
        share = (frame - self.kick_frame) / (self.catch_frame - self.kick_frame)
        return boot + share * (1 + _SLOWING * (1 - share)) * (self.landing - boot)


def simulate_punt(play_id: str, kicking_team: Side, yards_to_goal: int, seed: int) -> list[Frame]:
    """From a second before the snap to the catch. Home kicks towards higher x, away towards lower.

    A spot nearer than `MIN_YARDS_TO_GOAL` is moved back to there.
    """
    if not 1 <= yards_to_goal <= 99:
        raise ValueError(f"yards_to_goal is {yards_to_goal}, not from 1 to 99")
    yards_to_goal = max(yards_to_goal, MIN_YARDS_TO_GOAL)
    random = Random(seed)
    kick = _plan_kick(yards_to_goal, random)
    runners = _line_up(kick, kicking_team, yards_to_goal, random)
    direction = 1 if kicking_team == "home" else -1
    line_x = 60 + direction * (50 - yards_to_goal)

    def on_field(spot: complex) -> tuple[float, float]:
        return round(line_x + direction * spot.real, 2), round(spot.imag, 2)

    tags: dict[int, Tag] = {
        _SNAP_FRAME: "snap",
        kick.kick_frame: "punt",
        kick.catch_frame: "arrival",
    }
    frames = []
    for number in range(1, kick.catch_frame + 1):
        players = []
        for index, runner in enumerate(runners, start=1):
            runner.run(number)
            vx, vy = round(direction * runner.velocity.real, 2), round(runner.velocity.imag, 2)
            players.append(Player(runner.team, *on_field(runner.spot), vx, vy, str(index)))
        frames.append(
            Frame(
                play=play_id,
                frame=number,
                ball=Ball(*on_field(kick.ball(number))),
                players=tuple(players),
                tag=tags.get(number),
                simulated=True,
            )
        )
    return frames


def _plan_kick(yards_to_goal: int, random: Random) -> _Kick:
    middle = FIELD_WIDTH_YD / 2
    snap_spot = complex(0, middle + random.choice((-1, 0, 1)) * _HASH_FROM_MIDDLE_YD)
    # Backed up, the punter stands just inside his end line.
    depth_yd = min(_PUNTER_DEPTH_YD, 109.5 - yards_to_goal)
    length_yd = min(random.triangular(35, 58, 46), yards_to_goal - random.uniform(5, 12))
    landing = complex(length_yd, middle + random.uniform(-0.3, 0.3) * min(length_yd, 55))
    carry_yd = length_yd + depth_yd - _PUNTER_STRIDE_YD
    hang_s = min(random.uniform(3.9, 4.8), carry_yd / 11)
    kick_frame = _SNAP_FRAME + random.randint(19, 23)
    catch_frame = kick_frame + round(hang_s * FRAMES_PER_S)
    return _Kick(snap_spot, snap_spot - depth_yd, landing, kick_frame, catch_frame)


def _line_up(kick: _Kick, kickers: Side, yards_to_goal: int, random: Random) -> list[_Runner]:
    receivers = opponent(kickers)
    runners: list[_Runner] = []

    def add(team: Side, spot: complex, short_yd: float, release_frame: int, speed: float) -> None:
        """He runs to `short_yd` in front of the catch: linemen fan out, gunners close in."""
        lane = (spot - kick.snap_spot).imag * (0.1 if short_yd < 4 else 1.5)
        target = kick.landing + complex(-short_yd, lane + random.uniform(-1, 1))
        runners.append(
            _Runner(team, spot, target, release_frame, speed * random.uniform(0.9, 1.05))
        )

    for split_yd in _LINE_SPLITS_YD:
        spot = kick.snap_spot + complex(-0.6 - abs(split_yd) / 3, split_yd)
        release_frame = kick.kick_frame - random.randint(0, 5)
        add(kickers, spot, 5, release_frame, 8.3)
        add(receivers, complex(1.0, spot.imag + 0.6), 7, release_frame + 1, 8.0)
    add(kickers, kick.snap_spot + complex(-5, 1), 12, kick.kick_frame, 7.5)
    add(receivers, kick.snap_spot + complex(4, -2), 10, kick.kick_frame - 5, 7.5)
    for across_yd in (_GUNNER_FROM_SIDELINE_YD, FIELD_WIDTH_YD - _GUNNER_FROM_SIDELINE_YD):
        release_frame = _SNAP_FRAME + random.randint(0, 10)
        add(kickers, complex(-0.8, across_yd), 2, release_frame, 8.7)
        add(receivers, complex(1.2, across_yd), 3, release_frame + 2, 8.4)

    stride_frame = _SNAP_FRAME + _SNAP_FLIGHT_FRAMES
    follow_through = kick.punter_spot + _PUNTER_STRIDE_YD + 2
    runners.append(_Runner(kickers, kick.punter_spot - 0.3, follow_through, stride_frame, 3.3))
    waiting_yd = min(kick.landing.real + random.uniform(-2, 5), yards_to_goal - 4)
    waiting = complex(waiting_yd, (kick.snap_spot.imag + kick.landing.imag) / 2)
    runners.append(_Runner(receivers, waiting, kick.landing + 0.3, kick.kick_frame + 2, 6.0))
    return runners
