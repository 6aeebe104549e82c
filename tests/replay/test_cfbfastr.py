import polars as pl
import pytest

from replay.sources import read_documents

HEADER = (
    "year,game_id,home,away,period,clock.minutes,clock.seconds,game_play_number,drive_id,"
    "play_type,pos_team,pos_team_score,def_pos_team_score,down,distance,yards_to_goal,play_text"
)
KICKOFF = "1,15,0,1,1,Kickoff,Navy,0,0,1,10,65,"
TOUCHDOWN = "1,14,0,2,1,Rushing Touchdown,Navy,7,0,1,0,5,(A KICK)"


def read(tmp_path, *rows, report=pytest.fail, header=HEADER):
    path = tmp_path / "pbp.csv"
    path.write_text("\n".join([header, *(f"2023,1,Navy,Army,{row}" for row in rows)]))
    return next(read_documents([path], report), None)


def score(situation):
    return situation.home_score, situation.away_score


def test_a_score_comes_after_its_play_and_the_kickers_have_the_ball(tmp_path):
    game = read(tmp_path, KICKOFF, TOUCHDOWN, "1,14,0,3,2,Kickoff,Army,0,7,1,10,65,")
    opening, touchdown, kickoff = game.plays
    assert (game.key.league, game.status) == ("cfb", None)
    assert (opening.before.possession, opening.before.down) == ("away", None)
    assert (score(touchdown.before), score(touchdown.after)) == ((0, 0), (7, 0))
    assert (touchdown.before.distance, touchdown.after.phase) == (5, "kickoff")
    assert (kickoff.before.possession, kickoff.before.yards_to_goal) == ("home", 65)


def test_a_touchdown_numbered_after_its_kickoff_counts_once(tmp_path):
    late = TOUCHDOWN.replace("0,2,1,", "0,3,1,")
    game = read(tmp_path, KICKOFF, "1,14,0,2,2,Kickoff,Army,0,7,1,10,65,", late)
    assert [(play.id, play.after.home_score) for play in game.plays] == [
        *(("1", 0), ("3", 7), ("2", 7))
    ]


def test_a_stale_score_takes_no_points_back(tmp_path):
    stale = ["1,14,0,3,2,Kickoff,Army,0,0,1,10,65,", "1,14,0,4,2,Rush,Army,0,0,1,10,75,"]
    game = read(tmp_path, KICKOFF, TOUCHDOWN, *stale)
    assert [score(play.after) for play in game.plays[1:]] == [(7, 0)] * 3


def test_overtime_has_no_clock_and_the_final_has_the_last_points(tmp_path):
    kick = "5,0,0,2,2,Field Goal Good,Army,3,0,4,5,20,"
    game = read(tmp_path, KICKOFF, kick, "5,0,0,2,2,End of Game,Army,0,0,0,0,65,")
    assert (game.plays[1].clock_s, score(game.status)) == (None, (0, 3))
    assert [play.id for play in game.plays] == ["1", "2", "2-1"]


def test_timeouts_are_unknown_until_the_feed_shows_one(tmp_path):
    header = f"{HEADER},pos_team_timeouts_rem_before,def_pos_team_timeouts_rem_before"
    timeout = "1,14,0,2,1,Timeout,Navy,0,0,1,10,50,Timeout Navy"
    rows = f"{KICKOFF},3,3", f"{timeout},3,3", "1,14,0,3,1,Rush,Navy,0,0,1,10,50,,2,3"
    plays = read(tmp_path, *rows, header=header).plays
    assert [(play.home_timeouts, play.away_timeouts) for play in plays] == [
        *((None, None), (2, 3), (2, 3))
    ]


def test_a_game_filtered_to_runs_is_left_out(tmp_path):
    problems = []
    runs = [f"1,9,0,{number},1,Rush,Navy,0,0,1,10,50," for number in range(30)]
    assert read(tmp_path, *runs, report=problems.append) is None
    assert "no kickoffs" in problems[0]


def test_real_finals_are_those_of_the_schedule(data):
    schedule = pl.read_parquet(data / "college/cfb_schedules_2001_2024.parquet")
    results = {
        str(game): (home, away)
        for game, home, away in schedule.select("game_id", "home_points", "away_points").rows()
    }
    games = list(read_documents([data / "college/cfbfastR"], pytest.fail))
    finals = {g.key.game: score(g.status) for g in games if g.status and g.key.game in results}
    assert (len(games), len(finals)) == (57, 19)
    assert finals == {game: results[game] for game in finals}
