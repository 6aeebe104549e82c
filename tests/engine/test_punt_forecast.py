"""`return_risk` as a subscriber sees it, from frames, from plays, and from both at once."""

import json
from math import hypot
from pathlib import Path

import msgspec
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.events import Deletion
from engine.frames import Ball
from engine.punt_forecast import is_punt_likely
from engine.updates import AnyUpdate
from engine.wire import encode
from gainline.live_view import LiveView
from gainline.play_table import Plays, play_frame
from gainline.situations import Situation, situation_step
from models.bundle import load_models
from models.punt_features import FIELD_WIDTH_YD
from replay.punt_simulator import simulate_punt
from tests.games import PLAY_SIGNALS, Subscriber, at, info, play, signals_in, timeline, value_of

STORED = Path(__file__).parent.parent / "stored"
THIRD_DOWN, FOURTH_DOWN = at((0, 0), "home", 3, 8, 70), at((0, 0), "home", 4, 8, 70)
SECOND = play(1, "run", 1, 800, at((0, 0), "home", 2, 8, 70), THIRD_DOWN, yards=0)
THIRD = play(2, "pass", 1, 770, THIRD_DOWN, FOURTH_DOWN, yards=0)
CONVERTED = replace(THIRD, revision=1, yards=9, after=at((0, 0), "home", 1, 10, 61))
PUNTED = play(3, "punt", 1, 760, FOURTH_DOWN, at((0, 0), "away", 1, 10, 75))
FRAMES = simulate_punt("3", "home", 70, seed=1)
RISING, FALLING = FRAMES[:50], FRAMES[50:]


def risks(updates):
    return [update for update in updates if update["signal"] == "return_risk"]


def on_air(subscriber):
    return subscriber.latest.get("return_risk", {}).get("source")


def as_updates(stream):
    return [msgspec.json.decode(encode(update), type=AnyUpdate) for update in stream]


class TestInFlight:
    def test_the_updates_alone_draw_the_punt(self, models):
        *flying, _ = Subscriber(models, FRAMES).stream
        for update in flying:
            frame = FRAMES[update["frame"] - 1]
            assert (update["ball_x"], update["ball_y"]) == (frame.ball.x, frame.ball.y)
            returner = frame.players[-1]
            assert (update["returner_x"], update["returner_y"]) == (returner.x, returner.y)
            cover = set(zip(update["cover_x"], update["cover_y"], strict=True))
            assert len(cover & {(p.x, p.y) for p in frame.players if p.team == "home"}) == 3
            assert update["landing_yard_line"] == pytest.approx(110 - update["landing_x"], abs=0.11)
        late, catch = flying[-10], FRAMES[-1]
        assert hypot(late["landing_x"] - catch.ball.x, late["landing_y"] - catch.ball.y) < 3
        assert late["lands_in_s"] == pytest.approx((catch.frame - late["frame"]) / 10, abs=0.4)

    def test_the_other_direction_turns_the_places_and_nothing_else(self, models):
        def turn(p):
            return replace(p, x=120 - p.x, y=FIELD_WIDTH_YD - p.y)

        turned = [
            replace(
                frame,
                ball=turn(frame.ball),
                players=tuple(replace(turn(p), vx=-p.vx, vy=-p.vy) for p in frame.players),
            )
            for frame in FRAMES
        ]
        one, other = (Subscriber(models, frames).stream[20] for frames in (FRAMES, turned))
        for place in ("kick", "ball", "returner", "landing"):
            other[f"{place}_x"] = 120 - other[f"{place}_x"]
            other[f"{place}_y"] = FIELD_WIDTH_YD - other[f"{place}_y"]
        for axis, far_edge in ("cover_x", 120), ("cover_y", FIELD_WIDTH_YD):
            turned_back = [far_edge - place for place in other.pop(axis)]
            assert turned_back == pytest.approx(one.pop(axis), abs=0.02)
        assert other == pytest.approx(one, abs=0.11)

    @pytest.mark.parametrize(
        "frames",
        [
            pytest.param(FRAMES, id="tagged"),
            pytest.param([replace(frame, tag=None) for frame in FRAMES], id="untagged"),
            pytest.param(RISING + simulate_punt("4", "home", 70, 2)[:5], id="another play"),
            pytest.param([*RISING, replace(FRAMES[50], play="?"), *FALLING], id="a stray frame"),
            pytest.param([*RISING, replace(FRAMES[50], ball=Ball(5, 5)), *FALLING], id="a jump"),
        ],
    )
    def test_one_update_marks_the_end_and_repeats_the_last_figures(self, models, frames):
        subscriber = Subscriber(models, frames)
        *flying, over = subscriber.stream
        assert {update["flight"] for update in flying} == {"in_air"}
        assert over == flying[-1] | {"flight": "over", "seq": len(flying) + 1}
        assert subscriber.latest == {}

    def test_an_untracked_returner_has_no_place(self, models):
        frames = [replace(frame, players=frame.players[:-1]) for frame in FRAMES]
        update = Subscriber(models, frames).stream[20]
        assert (update["returner_x"], update["returner_y"]) == (None, None)
        assert update["players_missing"] == 1
        assert 0 < update["zero_or_loss"] < 1

    def test_backfilled_frames_stay_off_air(self, models):
        backfill = [replace(frame, backfill=True) for frame in FRAMES]
        subscriber = Subscriber(models, [info(), THIRD])
        assert {update["current"] for update in subscriber.send(*backfill)} == {False}
        assert on_air(subscriber) == "play_by_play"


class TestBeforeTheKick:
    def test_it_comes_just_before_the_decision_and_goes_with_the_punt(self, models):
        subscriber = Subscriber(models, [info(), SECOND])
        assert risks(subscriber.stream) == []
        *_, risk, decision = subscriber.send(THIRD)
        assert decision["signal"] == "decision"
        assert (risk["source"], risk["flight"], risk["frame"]) == ("play_by_play", "ahead", None)
        assert (risk["play"], risk["team"], risk["advice"]) == ("2", "away", None)
        assert 20 < risk["landing_yard_line"] < 30
        assert subscriber.latest["return_risk"] == risk
        assert risks(subscriber.send(PUNTED)) == []
        assert on_air(subscriber) is None

    @pytest.mark.parametrize(
        ("situation", "likely"),
        [
            ({}, True),
            ({"down": 3}, False),
            ({"yards_to_goal": 30}, False),
            ({"distance": 1, "yards_to_goal": 50}, False),
            ({"period": 4, "clock": "1:00", "away_score": 4}, False),
            ({"period": 4, "clock": "1:00", "home_score": 4}, True),
            ({"period": 5, "clock": "5:00", "away_score": 3, "overtime_possession": 2}, False),
            ({"league": "cfb"}, True),
            ({"league": "cfb", "period": 5, "overtime_possession": 1}, False),
        ],
    )
    def test_it_is_given_only_where_a_punt_is_likely(self, models, situation, likely):
        usual = {"down": 4, "distance": 8, "yards_to_goal": 70}
        assert ("return_risk" in signals_in(models, **usual | situation)) == likely

    def test_likely_gives_the_figures_in_the_docs_on_later_seasons(self, data):
        downs = (
            pl.scan_parquet([data / f"nfl/pbp/pbp_{season}.parquet" for season in (2023, 2024)])
            .filter(pl.col("play_type").is_in(["punt", "run", "pass", "field_goal"]), down=4)
            .select(
                punted=pl.col("play_type") == "punt",
                distance="ydstogo",
                yards_to_goal="yardline_100",
                period="qtr",
                clock_s="quarter_seconds_remaining",
                home_score="posteam_score",
                away_score="defteam_score",
                overtime_possession=2,
            )
            .drop_nulls()
            .collect()
        )
        rows = downs.drop("punted").cast(pl.Int64).iter_rows(named=True)
        steps = (situation_step(Situation(down=4, **row)) for row in rows)
        likely = pl.Series([is_punt_likely(step.after, setup) for step, setup in steps])
        assert likely.filter(downs["punted"]).mean() == pytest.approx(0.97, abs=0.006)
        assert downs["punted"].filter(likely).mean() == pytest.approx(0.91, abs=0.006)

    @pytest.mark.parametrize("later", [[], [PUNTED]], ids=["the present", "the past"])
    def test_a_correction_withdraws_it_and_says_the_rest_of_the_play_again(self, models, later):
        subscriber = Subscriber(models, [info(), THIRD, *later])
        gone, *rest = [update for update in subscriber.send(CONVERTED) if update["play"] == "2"]
        assert (gone["signal"], gone["deleted"], gone["current"]) == ("return_risk", True, False)
        assert [(u["signal"], u["deleted"]) for u in rest] == [(s, False) for s in PLAY_SIGNALS]
        assert on_air(subscriber) is None

    @settings(max_examples=25)
    @given(st.data())
    def test_the_order_of_plays_and_any_frames_between_change_no_value(self, models, data):
        undone = replace(THIRD, revision=2)
        edits = [CONVERTED, undone, PUNTED, Deletion(id="3", revision=1)]
        events = [info(), SECOND, THIRD, *data.draw(st.lists(st.sampled_from(edits)))]
        shuffled = data.draw(st.permutations(events))
        clean, messy, tracked = (Subscriber(models, each) for each in (events, shuffled, []))
        assert timeline(messy.stream) == timeline(clean.stream)
        assert on_air(messy) == on_air(clean)
        for number, event in enumerate(shuffled):
            tracked.send(*FRAMES[15 * number : 15 * number + 15], event)
        of_plays = [update for update in tracked.stream if update.get("frame") is None]
        assert [u | {"seq": 0} for u in of_plays] == [u | {"seq": 0} for u in messy.stream]


class TestBothAtOnce:
    def test_the_frames_take_over_and_the_forecast_does_not_come_back(self, models):
        subscriber = Subscriber(models, [info(), THIRD, *RISING])
        shown = subscriber.latest["return_risk"]
        subscriber.send(replace(THIRD, revision=1, text="Incomplete."))
        assert subscriber.latest["return_risk"] == shown
        subscriber.send(*FALLING, replace(THIRD, revision=2, text="Incomplete deep."))
        assert on_air(subscriber) is None

    def test_a_third_down_that_comes_late_does_not_displace_the_flight(self, models):
        subscriber = Subscriber(models, [info(), SECOND, *RISING, THIRD])
        assert on_air(subscriber) == "tracking"

    def test_a_tracker_that_dies_in_mid_air_loses_its_place_to_the_next_play(self, models):
        subscriber = Subscriber(models, [info(), THIRD, *RISING, PUNTED])
        assert on_air(subscriber) is None
        subscriber.send(play(4, "pass", 1, 700, PUNTED.after, at((0, 0), "away", 4, 10, 75)))
        [over] = subscriber.send(*simulate_punt("5", "away", 75, 2)[:5])
        assert (over["flight"], over["current"]) == ("over", False)
        assert on_air(subscriber) == "play_by_play"

    def test_a_punt_taken_again_has_both_figures_in_the_table(self, models):
        again = replace(PUNTED, kind="penalty", after=at((0, 0), "home", 4, 13, 75))
        subscriber, plays = Subscriber(models, [info(), THIRD, *FRAMES, again]), Plays()
        plays.add(as_updates(subscriber.stream))
        *_, tracked, forecast = risks(subscriber.stream)
        columns = "return_risk_zero_or_loss", "next_punt_zero_or_loss"
        both = tracked["zero_or_loss"], forecast["zero_or_loss"]
        assert play_frame(plays).select(columns).row(-1) == both
        plays.add(as_updates(subscriber.send(replace(PUNTED, revision=1))))
        assert play_frame(plays).select(columns).row(-1) == (both[0], None)

    def test_the_terminal_follows_the_punt(self, models):
        subscriber, view, labels = Subscriber(models), LiveView(), []
        for events in [info(), THIRD], RISING, FALLING, [PUNTED]:
            for update in subscriber.send(*events):
                view.take(encode(update))
            [panel] = view.__rich__().renderables
            labels.append(list(panel.renderable.columns[0].cells)[-1])
        assert labels == ["If punted", "Punt in air", "Last punt", "Last punt"]


class TestFormat1:
    released = tuple(map(json.loads, (STORED / "punt_by_format_1.jsonl").read_text().splitlines()))

    def test_a_model_gives_the_risk_that_it_did_and_borrows_the_rest(self, models):
        frames = simulate_punt("p", "home", 70, seed=1)
        own, shipped = (
            {update["frame"]: value_of(update) for update in Subscriber(each, frames).stream[:-1]}
            for each in (load_models(STORED / "punt_format_1"), models)
        )
        assert len(self.released) > 8
        for old in map(value_of, self.released):
            risk = pytest.approx(old["zero_or_loss"], abs=2e-4)
            assert own[old["frame"]] == shipped[old["frame"]] | old | {"zero_or_loss": risk}

    def test_a_stored_update_is_still_read(self):
        [update] = as_updates(self.released[:1])
        assert (update.source, update.flight, update.turnover) == ("tracking", "in_air", None)
