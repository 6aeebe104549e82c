import pytest

from engine.events import Play
from engine.frames import Frame
from replay.samples import sample_games, sample_scripts
from replay.script import all_at_once
from replay.sources import read_scripts


def cues_of(paths, tracking=(), games=()):
    [script] = read_scripts(paths, tracking, games, lambda problem: None)
    return list(script.cues())


def test_without_timestamps_the_game_clock_sets_the_pace(season_2017):
    cues = cues_of([season_2017], games=["2017_01_KC_NE"])
    assert [cue.due_s for cue in cues[1:5]] == [0, 5, 11, 46]
    assert cues[-1].due_s == pytest.approx(3600, abs=45)


def test_timestamps_set_the_pace_where_there_are_some(data):
    path = data / "nfl/nflverse/full_layout_2025_weeks01-02.parquet"
    assert 2.5 < cues_of([path], games=["2025_01_ARI_NO"])[-1].due_s / 3600 < 3.6


def test_frames_come_ten_a_second_before_their_own_play(season_2017, opener_tracking):
    cues = cues_of([season_2017], [opener_tracking], ["2017_01_KC_NE"])
    assert [cue.due_s for cue in cues] == sorted(cue.due_s for cue in cues)
    *frames, play = [
        cue for cue in cues if "1336" in (getattr(cue.event, name, 0) for name in ("play", "id"))
    ]
    assert isinstance(play.event, Play)
    assert frames[-1].due_s - frames[0].due_s == pytest.approx((len(frames) - 1) / 10)
    assert {(frame.event.period, frame.event.clock_s) for frame in frames} == {(2, 802)}


def test_paced_games_play_side_by_side():
    cues = list(all_at_once(sample_scripts()))
    assert len({cue.key for cue in cues[:12]}) == 3
    assert all(cue.event.simulated for cue in cues if isinstance(cue.event, Frame))


def test_the_sample_games_hold_facts_and_no_play_text():
    games = sample_games()
    ends = [(game.plays[-1].after.away_score, game.plays[-1].after.home_score) for game in games]
    assert ends == [(34, 28), (24, 29), (51, 54)]
    assert {play.text for game in games for play in game.plays} == {None}
