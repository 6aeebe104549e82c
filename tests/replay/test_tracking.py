import msgspec
import pytest

from engine.frames import MAX_PLAYERS, Ball, Frame, Player
from replay.files import InputError
from replay.tables import open_table
from replay.tracking import is_tracking, read_tracking

HEADER = "time,x,y,s,dir,event,nflId,team,frameId,gameId,playId"
ROWS = [
    "2021-01-03T18:00:00.000,50.126,20,2,90,None,7.0,home,1,9,30",
    "2021-01-03T18:00:00.000,52,21,3,180,None,8.0,away,1,9,30",
    "2021-01-03T18:00:00.000,51,20,0,NA,None,NA,football,1,9,30",
    "2021-01-03T18:00:00.100,50,20,NA,90,ball_snap,7.0,home,2,9,30",
]
FRAMES = [
    Frame(
        play="30",
        frame=1,
        ball=Ball(51, 20),
        players=(Player("home", 50.13, 20, 2, 0, "7"), Player("away", 52, 21, 0, -3, "8")),
    ),
    Frame(play="30", frame=2, players=(Player("home", 50, 20, id="7"),), tag="snap"),
]


@pytest.fixture
def table(tmp_path):
    def write(rows, header=HEADER):
        path = tmp_path / "tracking.csv"
        path.write_text("\n".join([header, *rows]))
        return open_table(path)

    return write


def test_rows_become_frames(table):
    (play,) = read_tracking(table(ROWS), pytest.fail)["9"]
    assert (play.id, play.started_s, play.frame_count) == ("30", 1609696800, 2)
    assert play.frames() == FRAMES


@pytest.mark.parametrize("frame_column", ["frame.id", "frame_id", "FRAMEID"])
def test_the_older_layout_in_any_row_order_gives_the_same_frames(table, frame_column):
    rows = [row.replace("football", "ball").replace("T18", " 18") for row in reversed(ROWS)]
    older = table(rows, HEADER.replace("frameId", frame_column))
    assert is_tracking(older)
    assert read_tracking(older, pytest.fail)["9"][0].frames() == FRAMES


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",abc,20,1,0,,5,home,1,9,30", "x is 'abc'"),
        (",500,20,1,0,,5,home,1,9,30", "on or near the field"),
        (",50,20,1,0,,5,referee,1,9,30", "team is not home"),
        (",50,20,1,0,,5,home,-1,9,30", "frameId"),
        (",50,20,1,0,,5,home,1,9,", "playId"),
        (",70,20,1,0,,7,home,1,9,30", "repeat a player"),
        (",70,20,1,0,,,football,1,9,30", "repeat a player or the ball"),
    ],
)
def test_a_bad_row_costs_only_itself(table, row, cause):
    problems = []
    assert read_tracking(table([*ROWS, row]), problems.append)["9"][0].frames() == FRAMES
    assert cause in problems[0]
    assert "row 5" in problems[0]


def test_frames_stay_valid_past_the_limits_of_speed_and_players(table):
    crowd = [f",{n},20,900,0,,,home,1,9,30" for n in range(MAX_PLAYERS + 5)]
    problems = []
    frames = read_tracking(table([*crowd, ROWS[2]]), problems.append)["9"][0].frames()
    assert msgspec.json.decode(msgspec.json.encode(frames), type=list[Frame]) == frames
    assert (len(frames[0].players), frames[0].ball) == (MAX_PLAYERS, Ball(51, 20))
    assert "5 row(s)" in problems[0]


def test_plays_come_in_time_order_and_games_can_be_chosen(table):
    rows = [*ROWS, "2021-01-03 17:59:00,1,1,,,,7,home,1,9,99", ",1,1,,,,7,home,1,10,5"]
    games = read_tracking(table(rows), pytest.fail, games={"9"})
    assert {game: [play.id for play in plays] for game, plays in games.items()} == {
        "9": ["99", "30"]
    }
    assert read_tracking(table(rows), pytest.fail, games={"11"}) == {}


def test_an_ambiguous_time_is_named_and_not_guessed(table):
    problems = []
    games = read_tracking(table([*ROWS, "01/03/2021 17:59,1,1,,,,7,home,1,9,99"]), problems.append)
    assert [(play.id, play.started_s) for play in games["9"]] == [("30", 1609696800), ("99", None)]
    assert "no time written like" in problems[0]


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        (HEADER.replace("frameId", "step"), ROWS, "lacks columns .* frameid"),
        (HEADER.replace(",x,", ",z,"), ROWS, "lacks columns .* x"),
        (HEADER, [], "no rows"),
        (HEADER, [ROWS[0].replace("home", "KC")], "home or away"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(table, header, rows, cause):
    assert is_tracking(table(rows, header))
    with pytest.raises(InputError, match=cause):
        read_tracking(table(rows, header), pytest.fail)


def test_other_tables_are_not_tracking(table):
    assert not is_tracking(table([], "game_id,play_id,down,time"))
    assert not is_tracking(table([], "gameId,playId,nflId,height"))


def test_a_whole_real_game(data):
    problems = []
    path = data / "punts/bdb2019/tracking_gameId_2017090700.csv.gz"
    plays = read_tracking(open_table(path), problems.append)["2017090700"]
    frames = {play.id: play.frames() for play in plays}
    assert len(frames) == 177
    assert sum(play.frame_count for play in plays) == sum(map(len, frames.values())) == 13743
    assert msgspec.json.decode(msgspec.json.encode(frames), type=dict[str, list[Frame]]) == frames
    assert ["27 row(s)" in problem for problem in problems] == [True]
    # One player's events come two frames before everyone else's.
    tags = [(frame.frame, frame.tag) for frame in frames["4006"] if frame.tag]
    assert tags == [(15, "snap"), (37, "punt"), (76, "arrival")]
