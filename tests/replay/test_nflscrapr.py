"""Real nflverse games, respelt in each of nflscrapR's layouts, must read as the same games."""

import polars as pl
import pytest

from replay.sources import read_documents

OLDER_TYPES = {
    **{"run": "Run", "pass": "Pass", "qb_kneel": "QB Kneel", "qb_spike": "Spike", "punt": "Punt"},
    **{"field_goal": "Field Goal", "kickoff": "Kickoff", "extra_point": "Extra Point"},
    "no_play": "No Play",
}


def layout_of_2018(rows):
    kept = (
        "play_id home_team away_team posteam yardline_100 quarter_seconds_remaining qtr down "
        "ydstogo desc play_type yards_gained field_goal_result extra_point_result td_team safety "
        "two_point_conv_result home_timeouts_remaining away_timeouts_remaining posteam_score "
        "defteam_score total_home_score total_away_score incomplete_pass interception fumble_lost"
    )
    return rows.select(*kept.split(), game_id="old_game_id")


def older_layout(rows):
    clock_s, text = pl.col("quarter_seconds_remaining").cast(int), pl.col("desc")
    return rows.select(
        *("play_id", "qtr", "down", "ydstogo", "posteam", "desc"),
        pl.col("yards_gained").alias("Yards.Gained"),
        GameID="old_game_id",
        time=pl.format("{}:{}", clock_s // 60, (clock_s % 60).cast(str).str.zfill(2)),
        yrdline100="yardline_100",
        DefensiveTeam="defteam",
        Touchdown="touchdown",
        Safety="safety",
        InterceptionThrown="interception",
        RecFumbTeam="fumble_recovery_1_team",
        ExPointResult=pl.col("extra_point_result").replace({"good": "Made", "failed": "Missed"}),
        TwoPointConv=pl.col("two_point_conv_result").str.to_titlecase(),
        FieldGoalResult=pl.col("field_goal_result").replace({"made": "Good", "missed": "No Good"}),
        PlayType=pl.when(text.str.starts_with("END QUARTER"))
        .then(pl.lit("Quarter End"))
        .when(text == "END GAME")
        .then(pl.lit("End of Game"))
        .when(text.str.starts_with("Timeout"))
        .then(pl.lit("Timeout"))
        .otherwise(pl.col("play_type").replace_strict(OLDER_TYPES, default="Run")),
        PosTeamScore="posteam_score",
        DefTeamScore="defteam_score",
        HomeTeam="home_team",
        AwayTeam="away_team",
    )


@pytest.fixture(scope="module")
def source(data):
    return data / "nfl/nflverse/full_layout_2025_weeks01-02.parquet"


def read(tmp_path, frame):
    frame.write_csv(tmp_path / "pbp.csv", null_value="NA")
    return list(read_documents([tmp_path / "pbp.csv"], pytest.fail))


def facts(game):
    plays = [(p.id, p.kind, p.period, p.clock_s, p.before, p.after) for p in game.plays]
    return game.info.season, game.status, plays


@pytest.mark.parametrize("layout", [layout_of_2018, older_layout])
def test_a_layout_reads_as_the_same_games(source, tmp_path, layout):
    games = read(tmp_path, layout(pl.read_parquet(source)))
    expected = list(read_documents([source], pytest.fail))
    assert len(games) == 32
    for game, original in zip(games, expected, strict=True):
        assert facts(game) == facts(original)


@pytest.mark.parametrize(
    ("game_id", "season", "postseason"),
    [("2017090700", 2017, False), ("2016010300", 2015, False), ("2014010400", 2013, True)],
)
def test_the_id_tells_the_season_and_the_playoffs(source, tmp_path, game_id, season, postseason):
    rows = older_layout(pl.read_parquet(source, n_rows=9)).drop("play_id")
    [game] = read(tmp_path, rows.with_columns(GameID=pl.lit(game_id)))
    assert (game.info.season, game.info.postseason, len(game.plays)) == (season, postseason, 8)


def test_a_timeout_is_no_foul_though_its_row_names_a_side(source, tmp_path):
    rows = layout_of_2018(pl.read_parquet(source, n_rows=150))
    named = read(tmp_path, rows.with_columns(pl.col("posteam").forward_fill()))[0]
    assert {play.kind for play in named.plays if play.text.startswith("Timeout")} == {"timeout"}


def test_names_in_words_and_one_mistyped_team_change_nothing(source, tmp_path):
    rows = older_layout(pl.read_parquet(source, n_rows=30))
    expected = read(tmp_path, rows)
    rows[0, "AwayTeam"] = "ARI."
    words = {"GameID": "Game ID", "PosTeamScore": "Pos Team Score", "yrdline100": "Yrdline 100"}
    assert read(tmp_path, rows.rename(words)) == expected
