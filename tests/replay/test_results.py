import polars as pl
import pytest

from models.ratings.days import day_of
from replay.files import InputError
from replay.messages import message_line
from replay.results.sources import read_results
from tests.games import KEY, final, info, super_bowl

HEADER = "date,home_team,away_team,home_score,away_score\n"
CLEAN = HEADER + "2024-09-05,KC,BAL,27,20\n2024-09-15,KC,CIN,26,25\n"
RESULT = ("league", "season", "day", "home_key", "away_key", "home_score", "away_score")


@pytest.fixture
def problems():
    return []


@pytest.fixture
def read(tmp_path, problems):
    def read(*texts, **options):
        paths = [tmp_path / f"{number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return read_results(paths, problems.append, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("away", "Visitor").replace("_team", "TeamAbbr"),
        "Results so far\n\n" + CLEAN.upper().replace(",", ";") + ";;;;\n",
        "Date,Home,Away,Score Home,Score Away\n5/9/24,Chiefs,Ravens,27,20\n15/9/24,kc,CIN,26,25",
        CLEAN.replace("2024-09-05", "9/5/2024 8:20 PM").replace("2024-09-15", "9/15/2024"),
        CLEAN.replace("2024-09-05", '"Thursday, September 5th, 2024"').replace(
            "2024-09-15", "45550"
        ),
        CLEAN.replace("2024-09-05", "5-Sep-24").replace("KC,CIN", "Kansas City Chiefs,Cincinnati"),
        CLEAN + "2024-09-06,BAL,KC,20,27\n2024-09-05,KC,BAL,27,20\n",
    ],
)
def test_a_schedule_reads_alike_however_it_was_saved(read, problems, text):
    assert read(text).select(RESULT).rows() == [
        ("nfl", 2024, day_of("2024-09-05"), "KC", "BAL", 27, 20),
        ("nfl", 2024, day_of("2024-09-15"), "KC", "CIN", 26, 25),
    ]
    assert not problems


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "05/09/2024,KC,BAL,27,20", "its day or its month first"),
        (HEADER + "2024-09-05,Broncos,Cowboys,27,20", "nfl or nrl. Give --league"),
        ("home,away,winner\nKC,BAL,KC", "no column named home_score or away_score"),
        ("name,price\ntea,3", "nor results with the columns"),
        (HEADER, "no game"),
        ("Team,Opponent,Date,Homefield,Off_w_ST.Pts\nA,B,2019-09-01,,3", "Offense or Defense"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_bad_row_costs_only_itself(read, problems):
    bad = ["KC,,1,2", "KC,LV,7,", "KC,DEN,700,3", "KC,Chiefs,7,3"]
    assert read(CLEAN + "".join(f"2024-10-01,{row}\n" for row in bad)).height == 2
    assert len(problems) == 4


def test_only_finished_games_of_the_season_proper_have_scores(read):
    games = read(
        "week,status,home,away,home_score,away_score\n"
        "Pre 1,Final,KC,SF,3,0\nWeek 1,Final,KC,BAL,27,20\n2,In progress,KC,CIN,7,3\n"
        "3,,KC,ATL,0,0\n4,Incomplete,KC,LV,3,0\nWildcard,Final/OT,KC,MIA,26,7\n"
    )
    assert sorted(games.select("away_key", "home_score", "week", "postseason").rows()) == [
        ("ATL", None, 3, False),
        ("BAL", 27, 1, False),
        ("CIN", None, 2, False),
        ("LV", None, 4, False),
        ("MIA", 26, None, True),
    ]


def test_a_later_file_corrects_a_score_and_keeps_what_only_the_earlier_has(read, problems):
    box = "season,week,home,away,home_score,away_score,home_rush_yards\n2024,1,KC,BAL,27,21,72"
    games = read(box, "week," + HEADER + "1,2024-09-05,BAL,KC,20,27")
    assert games.select("home_key", "home_score", "away_rush_yards").rows() == [("BAL", 20, 72)]
    assert "two scores" in problems[0]


@pytest.mark.parametrize(("name", "points"), [("Offense", (31, 7)), ("Defense", (7, 31))])
def test_the_papers_rows_are_paired_into_games(tmp_path, name, points):
    (path := tmp_path / f"{name}.csv").write_text(
        "Team,Opponent,Date,Homefield,Off_w_ST.Pts\n"
        "Auburn,Louisiana State,2019-10-26,@,7\nLSU,AUBURN,2019-10-26,,31\n"
    )
    games = read_results([path], pytest.fail)
    assert games.select("home_key", "home_points", "away_points").rows() == [("LSU", *points)]


def test_a_league_of_ones_own_keeps_its_names(read):
    games = read("home,away,home_score,away_score\nWigan,Leeds,4,2\nWIGAN,Leeds,4,2")
    assert games.select("league", "season", "home_key").rows() == [(None, None, "wigan")] * 2


def test_a_recording_gives_the_result_that_stood_at_its_end(read):
    events = [info(), final(7, 10, revision=2), final(7, 3, revision=1)]
    games = read(b"".join(message_line(KEY, event) for event in events).decode())
    assert games.select("home_score", "away_score").rows() == [(7, 10)]


def test_a_game_whose_plays_stop_short_is_named(read, problems):
    events = [info(), *super_bowl().plays[:5]]
    games = read(b"".join(message_line(KEY, event) for event in events).decode())
    assert games["home_score"].to_list() == [None]
    assert problems == ["left out for having plays but no final score: game game"]


def test_plays_add_up_to_the_box_score(data, season_2017, tmp_path):
    pl.read_parquet(season_2017).filter(week=2, season_type="REG").write_parquet(
        tmp_path / "week.parquet"
    )
    counted = read_results([tmp_path / "week.parquet"], pytest.fail)
    boxes = read_results(
        [data / "nfl/nfl_team_stats_2002-2023.csv.gz"], pytest.fail, seasons=[2017]
    )
    both = counted.join(boxes, on=["day", "home_key", "away_key"])
    assert both.height == 16
    for name, within in (
        *(("score", 0), ("rushes", 0.1), ("rush_yards", 1), ("passes", 0.1), ("pass_yards", 1)),
        ("possessions", 0.5),
    ):
        gaps = [(both[f"{s}_{name}"] - both[f"{s}_{name}_right"]).abs() for s in ("home", "away")]
        assert pl.concat(gaps).mean() <= within, name
    giveaways = pl.col("away_non_scoring_turnovers") + pl.col("away_defensive_touchdowns")
    assert both.filter(giveaways != pl.col("away_turnovers")).height <= 1
    # Tampa Bay's 29 points include the return of one of Chicago's four turnovers.
    counts = "home_points", "home_touchdowns", "away_non_scoring_turnovers", "away_points_margin"
    assert both.filter(home_key="TB").select(counts).rows() == [(23, 2, 3, 1)]


@pytest.fixture(scope="module")
def two_weeks(data):
    return pl.read_parquet(data / "nfl/nflverse/full_layout_2025_weeks01-02.parquet")


@pytest.fixture
def read_plays(tmp_path, problems):
    def read_plays(plays, detail="yards"):
        plays.write_parquet(path := tmp_path / "plays.parquet")
        return read_results([path], problems.append, detail=detail)

    return read_plays


def test_summed_columns_give_what_the_engine_counts(two_weeks, read_plays, problems):
    summed, counted = read_plays(two_weeks), read_plays(two_weeks, "possessions")
    assert {"home_yards_per_rush", "away_yards_per_pass", "home_yards_per_play"} < {*summed.columns}
    assert summed.rows() == counted.select(summed.columns).rows()
    assert (summed["home_score"].count(), problems) == (32, [])


def test_a_cut_with_no_quarter_and_no_final_score_gives_the_seasons_results(data):
    cut, schedule = (
        read_results([data / "nfl" / name], pytest.fail, seasons=[2024])
        for name in ("nflverse/slim_2024.parquet", "nflverse_schedules_1999_2026.parquet")
    )
    assert cut.select(RESULT).rows() == schedule.select(RESULT).rows()
    assert cut["home_rush_yards"].count() == 285


def test_a_cut_of_some_plays_has_its_final_scores_and_no_yardage(two_weeks, read_plays):
    passes = read_plays(two_weeks.filter(play_type="pass"))
    assert passes.select(RESULT).equals(read_plays(two_weeks).select(RESULT))
    assert not passes["home_pass_yards"].count()


def test_a_corrupt_game_keeps_its_score_and_loses_its_yardage(data):
    games = read_results([data / "nfl/pbp/pbp_2011.parquet"], pytest.fail, detail="yards")
    lacking = games.filter(pl.col("home_rush_yards").is_null())
    assert lacking.select("home_key", "away_key", "home_score").rows() == [("NO", "DET", 31)]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda game: game.filter(pl.col("qtr") < 4),
        lambda game: game.filter(pl.col("qtr") < 5),
        lambda game: pl.concat([game.filter(pl.col("qtr") > 1), game.filter(qtr=1)]),
    ],
)
def test_a_running_score_is_never_taken_for_the_final(data, read_plays, problems, spoil):
    game = pl.read_parquet(data / "nfl/nflverse/slim_2024.parquet").filter(game_id="2024_01_LA_DET")
    quarters_ended = (pl.col("play_type").is_null() & pl.col("down").is_null()).shift().cum_sum()
    game = game.with_columns(qtr=quarters_ended.fill_null(1))
    assert read_plays(game)["home_score"].to_list() == [26]
    assert read_plays(spoil(game))["home_score"].to_list() == [None]
    assert problems == ["left out for having plays but no final score: game 2024_01_LA_DET"]


def test_two_sources_of_one_rugby_season_agree(data):
    files = ("aussportsbetting_nrl_2009_2025.csv.gz", "championdata/nrl_2024.jsonl.gz")
    games = read_results([data / "rugby" / name for name in files], lambda _: None, seasons=[2024])
    assert (games.height, games["home_key"].n_unique(), games["week"].null_count()) == (213, 17, 0)
