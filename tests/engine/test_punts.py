from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.frames import Ball
from engine.punts import MAX_FLIGHT_S, PuntFinder
from models.punt_features import FIELD_WIDTH_YD
from replay.punt_simulator import simulate_punt
from replay.tables import open_table
from replay.tracking import read_tracking

# Home kicks towards higher x, from x = 40.
PUNT = simulate_punt("20", "home", 70, seed=1)
EARLIER = simulate_punt("10", "away", 60, seed=2)
PUNTER_ID, RETURNER_ID = "21", "22"
WHOLE_GAME_PUNTS = {
    *("1336", "1776", "1884", "2572", "2712", "2943", "3029"),
    *("3312", "3348", "3384", "4006", "4133", "4429", "4604"),
}


def said(frames, finder=None):
    finder = finder or PuntFinder()
    return {frame.frame: punt for frame in frames if (punt := finder.observe(frame))}


def tagged_at(frames, tag, after=0):
    return next((f.frame for f in frames if f.tag == tag and f.frame > after), None)


def untagged(frames):
    return [replace(frame, tag=None) for frame in frames]


def changed(frames, numbers, **fields):
    return [replace(frame, **fields) if frame.frame in numbers else frame for frame in frames]


def with_players(frames, change):
    return [replace(f, players=tuple(filter(None, map(change, f.players)))) for f in frames]


def without(frames, *ids):
    return with_players(frames, lambda player: None if player.id in ids else player)


KICK, ARRIVAL = tagged_at(PUNT, "punt"), tagged_at(PUNT, "arrival")
MIDWAY = KICK + 20


def test_a_punt_is_said_from_just_after_the_kick_to_just_before_the_catch():
    punts = said(PUNT)
    assert list(punts) == list(range(KICK + 2, max(punts) + 1))
    assert ARRIVAL - 3 <= max(punts) < ARRIVAL
    assert {punt.receiving_team for punt in punts.values()} == {"away"}
    assert punts[MIDWAY].flight_s == 2.0
    assert punts[MIDWAY].row.ball_yard_line == pytest.approx(110 - PUNT[MIDWAY - 1].ball.x)


def test_in_flight_holds_from_the_kick_to_the_arrival():
    finder = PuntFinder()
    said(PUNT[:KICK], finder)
    assert not finder.in_flight
    said(PUNT[:MIDWAY], finder)
    assert finder.in_flight
    said(PUNT, finder)
    assert not finder.in_flight


def test_the_direction_of_play_does_not_change_the_row():
    def turn(p):
        return replace(p, x=120 - p.x, y=FIELD_WIDTH_YD - p.y, vx=-p.vx, vy=-p.vy)

    turned = [
        replace(frame, ball=Ball(120 - frame.ball.x, FIELD_WIDTH_YD - frame.ball.y))
        for frame in with_players(PUNT, turn)
    ]
    assert said(turned)[MIDWAY].row == pytest.approx(said(PUNT)[MIDWAY].row)


@pytest.mark.parametrize(
    "frames",
    [
        pytest.param(untagged(PUNT), id="no tags"),
        pytest.param(untagged(without(PUNT, PUNTER_ID)), id="no punter"),
        pytest.param(changed(without(PUNT, RETURNER_ID), [KICK], tag=None), id="no returner"),
        pytest.param(without(PUNT, PUNTER_ID, RETURNER_ID), id="neither"),
        pytest.param(changed(PUNT, range(KICK), ball=None), id="no ball until the kick"),
        pytest.param(changed(PUNT, range(KICK - 2, KICK + 4), ball=None), id="none at the kick"),
        pytest.param(changed(PUNT, [5], tag="arrival"), id="stray arrival"),
        pytest.param(changed(PUNT, [5, KICK - 6], tag="punt"), id="stray punt tags"),
        pytest.param(PUNT[(MIDWAY - 1) % 3 :: 3], id="one frame in three"),
        pytest.param(PUNT[10:], id="from the snap"),
        pytest.param([*PUNT[:15], replace(PUNT[15], frame=10**6), *PUNT[15:]], id="wild number"),
    ],
)
def test_a_messy_feed_still_shows_the_punt(frames):
    punts = said(frames)
    assert KICK < min(punts) <= MIDWAY <= max(punts) < ARRIVAL
    assert punts[MIDWAY].receiving_team == "away"


@pytest.mark.parametrize("ids", [{}, {"id": None}])
def test_missing_velocities_come_from_the_positions(ids):
    bare = with_players(PUNT, lambda player: replace(player, vx=None, vy=None, **ids))
    assert said(bare)[MIDWAY].row == pytest.approx(said(PUNT)[MIDWAY].row, abs=0.2)


@pytest.mark.parametrize("number", [MIDWAY, KICK + 35])
@pytest.mark.parametrize("jump", [None, (-3, 0), (0, 2), (8, 0), (0, -40)])
def test_a_ball_that_is_missing_or_jumps_is_carried_on_its_course(number, jump):
    true = PUNT[number - 1].ball
    ball = jump and Ball(true.x + jump[0], true.y + jump[1])
    clean, punts = said(PUNT), said(changed(PUNT, [number], ball=ball))
    assert list(punts) == list(clean)
    assert [frame for frame, punt in punts.items() if punt.ball.estimated] == [number]
    assert punts[number].ball[:2] == pytest.approx((true.x, true.y), abs=0.2)
    assert punts[number + 4] == clean[number + 4]


@pytest.mark.parametrize("after_kick", [1, 2, 3])
@pytest.mark.parametrize("jump_yd", [-6, 6])
def test_a_jump_as_the_ball_leaves_does_not_move_the_kick(after_kick, jump_yd):
    frames, number = untagged(PUNT), KICK + after_kick
    true = PUNT[number - 1].ball
    punts = said(changed(frames, [number], ball=Ball(true.x + jump_yd, true.y)))
    assert punts[MIDWAY].flight.kick == pytest.approx(said(frames)[MIDWAY].flight.kick, abs=1)


def test_a_ball_is_carried_on_for_half_a_second_and_picked_up_again():
    punts = said(changed(PUNT, range(MIDWAY, MIDWAY + 8), ball=None))
    assert sorted(said(PUNT).keys() - punts.keys()) == [MIDWAY + 5, MIDWAY + 6, MIDWAY + 7]


def test_a_ball_that_jumps_and_stays_there_is_believed_from_the_second_frame():
    moved = [replace(f, ball=Ball(f.ball.x, f.ball.y + 5)) for f in PUNT[MIDWAY - 1 :]]
    ball = said(PUNT[: MIDWAY - 1] + moved)[MIDWAY + 1].ball
    assert (ball.y, ball.estimated) == (moved[1].ball.y, False)
    assert ball.vy == pytest.approx(said(PUNT)[MIDWAY + 1].ball.vy, abs=0.5)


def test_players_who_drop_out_are_carried_on_for_a_second():
    punts = said(changed(PUNT, range(MIDWAY, MIDWAY + 12), players=()))
    carried, true = ([m.x for m in each[MIDWAY + 1].sides[0]] for each in (punts, said(PUNT)))
    assert carried == pytest.approx(true, abs=0.2)
    assert (MIDWAY + 9 in punts, MIDWAY + 10 in punts, MIDWAY + 12 in punts) == (True, False, True)


@pytest.mark.parametrize("name", [None, "new"])
def test_a_player_who_is_renamed_is_not_counted_twice(name):
    frames = without(PUNT, PUNTER_ID)
    renamed = with_players(frames, lambda p: replace(p, id=name) if p.id == RETURNER_ID else p)
    punts = said(frames[: MIDWAY - 1] + renamed[MIDWAY - 1 :])
    assert punts[MIDWAY].row == said(frames)[MIDWAY].row


def test_a_ball_that_stalls_in_mid_air_is_picked_up_again():
    punts = said(changed(PUNT, range(MIDWAY, MIDWAY + 5), ball=PUNT[MIDWAY - 2].ball))
    assert MIDWAY + 3 not in punts
    assert MIDWAY + 12 in punts


def test_a_flight_that_never_comes_down_is_capped():
    start = PUNT[KICK - 1]
    drifting = [
        replace(start, frame=KICK + n, tag=None, ball=Ball(start.ball.x + 1.1 * n, 2))
        for n in range(1, 70)
    ]
    finder = PuntFinder()
    punts = said(PUNT[:KICK] + drifting, finder)
    assert punts[max(punts)].flight_s == MAX_FLIGHT_S
    assert not finder.in_flight


def test_a_pass_from_punt_formation_is_no_punt():
    assert said(changed(PUNT, [KICK], tag="pass")) == {}


def test_a_blocked_punt_has_no_flight():
    assert said(changed(PUNT, [KICK + 1], tag="arrival")) == {}


def test_another_play_ends_the_flight_for_good():
    finder = PuntFinder()
    said(PUNT[:MIDWAY] + EARLIER[:5], finder)
    assert not finder.in_flight
    assert said(PUNT, finder) == {}


def test_one_frame_under_another_id_does_not_cost_the_punt():
    assert said([*PUNT[:15], replace(PUNT[15], play="?"), *PUNT[15:]]) == said(PUNT)


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_redelivered_frames_and_plays_change_nothing(seed):
    random, finder = Random(seed), PuntFinder()
    said(EARLIER, finder)
    clean = said(PUNT)
    for index, frame in enumerate(PUNT):
        assert finder.observe(frame) == clean.get(frame.frame)
        in_flight = finder.in_flight
        assert said(random.choices(EARLIER + PUNT[: index + 1], k=3), finder) == {}
        assert finder.in_flight == in_flight
    assert said(EARLIER + PUNT, finder) == {}


def real_plays(path):
    for plays in read_tracking(open_table(path), lambda _: None).values():
        for play in plays:
            yield play.id, play.frames()


@pytest.fixture(scope="module")
def whole_game(data):
    return dict(real_plays(data / "punts/bdb2019/tracking_gameId_2017090700.csv.gz"))


@pytest.fixture(scope="module")
def other_kicks(data):
    path = data / "punts/bdb2022/tracking2020_other_kicks.parquet"
    return [frames for _, frames in real_plays(path)]


@pytest.mark.parametrize("feed", [list, untagged])
def test_a_whole_game_gives_its_14_punts_in_the_air_and_nothing_else(whole_game, feed):
    finder = PuntFinder()
    found = {play: p for play, frames in whole_game.items() if (p := said(feed(frames), finder))}
    assert set(found) == WHOLE_GAME_PUNTS
    for play, punts in found.items():
        frames = whole_game[play]
        assert tagged_at(frames, "punt") <= min(punts)
        assert max(punts) < tagged_at(frames, "arrival")
        assert len(punts) >= 30
    # New England, at home, punted on these.
    to_away = {play for play, punts in found.items() if punts[min(punts)].receiving_team == "away"}
    assert to_away == {"1884", "2712", "2943", "4133", "4429", "4604"}


@pytest.mark.parametrize("feed", [list, untagged])
def test_kickoffs_field_goals_and_tries_are_no_punts(other_kicks, feed):
    assert [said(feed(frames)) for frames in other_kicks] == [{}] * 58


def test_a_stray_punt_tag_makes_no_punt_of_another_play(whole_game, other_kicks):
    others = [frames for play, frames in whole_game.items() if play not in WHOLE_GAME_PUNTS]
    for frames in others + other_kicks:
        assert said([replace(frame, tag="punt") for frame in frames]) == {}


def test_a_season_of_punts_gives_the_figures_in_the_docs(data):
    counts = {list: Counter(), untagged: Counter()}
    for _, frames in real_plays(data / "punts/bdb2022/tracking2020_punts.parquet"):
        kick = tagged_at(frames, "punt")
        arrival = kick and tagged_at(frames, "arrival", after=kick)
        for feed, count in counts.items():
            numbers = said(feed(frames))
            count["found"] += bool(numbers)
            if numbers and arrival:
                count["early"] += sum(number < kick for number in numbers)
                count["late"] += sum(number >= arrival for number in numbers)
                count["late punts"] += max(numbers) >= arrival
                count["said"] += sum(kick <= number < arrival for number in numbers)
                count["in the air"] += arrival - kick
    for feed, most_late, least_share in [(list, 0, 0.91), (untagged, 280, 0.82)]:
        count = counts[feed]
        assert count["found"] >= 898
        assert count["early"] == 0
        assert count["late"] <= most_late
        assert count["said"] >= least_share * count["in the air"]
