from itertools import pairwise
from math import hypot

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.events import opponent
from engine.frames import Frame
from engine.punts import PuntFinder
from replay.punt_simulator import simulate_punt

punts = given(st.sampled_from(["home", "away"]), st.integers(1, 99), st.integers(0, 10**6))


@punts
def test_the_finder_finds_a_punt_from_any_spot(team, yards_to_goal, seed):
    frames = simulate_punt("7", team, yards_to_goal, seed)
    for feed in frames, [msgspec.structs.replace(frame, tag=None) for frame in frames]:
        finder = PuntFinder()
        found = [punt for frame in feed if (punt := finder.observe(frame))]
        assert len(found) >= 12
        assert {punt.receiving_team for punt in found} == {opponent(team)}
        assert not finder.in_flight


@punts
def test_frames_are_valid_labelled_and_on_the_field(team, yards_to_goal, seed):
    frames = simulate_punt("7", team, yards_to_goal, seed)
    assert msgspec.json.decode(msgspec.json.encode(frames), type=list[Frame]) == frames
    assert [frame.tag for frame in frames if frame.tag] == ["snap", "punt", "arrival"]
    for earlier, frame in pairwise(frames):
        assert frame.simulated
        assert [player.team for player in frame.players].count("home") == 11
        for was, now in zip(earlier.players, frame.players, strict=True):
            assert 0 <= now.x <= 120
            assert 0 <= now.y <= 53.34
            assert hypot(now.x - was.x, now.y - was.y) < 1.05


def test_the_ball_is_snapped_from_the_spot():
    assert simulate_punt("7", "home", 70, 0)[0].ball.x == 40
    assert simulate_punt("7", "away", 70, 0)[0].ball.x == 80


def test_the_seed_decides_the_punt():
    assert simulate_punt("7", "home", 70, 1) == simulate_punt("7", "home", 70, 1)
    assert simulate_punt("7", "home", 70, 1) != simulate_punt("7", "home", 70, 2)


def test_a_spot_off_the_field_is_refused():
    with pytest.raises(ValueError, match="yards_to_goal is 100"):
        simulate_punt("7", "home", 100, 0)
