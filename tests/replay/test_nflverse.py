import gzip
from functools import cache

import polars as pl
import pytest

from engine.core import Engine, Incoming
from engine.play_log import PlayLog
from replay.files import InputError
from replay.nflverse import PlayByPlay
from replay.tables import open_table
from tests.games import KEY, Subscriber

OPENER = "2017_01_KC_NE"
CORRUPT = "2011_13_DET_NO"


def read(path, problems=None):
    return PlayByPlay(open_table(path), pytest.fail if problems is None else problems.append)


@cache
def real_game(data, game_id):
    return read(data / "nfl" / "pbp" / f"pbp_{game_id[:4]}.parquet").game(game_id)


@pytest.fixture(scope="module")
def opener(season_2017):
    return pl.read_parquet(season_2017).filter(game_id=OPENER).sort("play_seq")


@pytest.fixture
def events_of(tmp_path):
    def events(frame, problems=None):
        frame.write_parquet(tmp_path / "game.parquet")
        return read(tmp_path / "game.parquet", problems).game(OPENER).events()

    return events


@pytest.mark.parametrize(
    "name",
    [
        *(f"pbp/pbp_{season}.parquet" for season in range(2003, 2025)),
        "nflverse/full_layout_2025_weeks01-02.parquet",
    ],
)
def test_every_game_folds_to_its_true_score(data, models, name):
    schedule = pl.read_parquet(data / "nfl" / "nflverse_schedules_1999_2026.parquet")
    truth = {row[0]: row[1:] for row in schedule["game_id", "home_score", "away_score"].rows()}
    source = read(data / "nfl" / name)
    game_ids = sorted(set(source.game_ids) - {CORRUPT})
    assert game_ids
    for index, game_id in enumerate(game_ids):
        events = source.game(game_id).events()
        whole = PlayLog(events).whole()
        steps = [*whole.steps, whole.standing]
        # The plays reach the score by themselves, before the final status confirms it.
        for step in steps[-2:]:
            assert (step.after.home_score, step.after.away_score) == truth[game_id], game_id
        assert steps[-1].standing == "final", game_id
        assert "final" not in [step.standing for step in steps[:-3]], game_id
        assert not any("score_fell" in step.flags for step in steps), game_id
        # Scoring every game would take minutes, so it is a sample, and each overtime.
        if index % 64 == 0 or steps[-1].after.period > 4:
            outcome = Engine(models).apply([Incoming(KEY, event) for event in events])
            last = outcome.games[KEY].latest["state"]
            assert (outcome.refused, last.home_score, last.away_score) == ([], *truth[game_id])


def test_the_corrupt_game_is_named_and_costs_no_other(data):
    problems = []
    source = read(data / "nfl/pbp/pbp_2011.parquet", problems)
    assert {game.key.game for game in source.games()} == set(source.game_ids) - {CORRUPT}
    assert [CORRUPT in problem for problem in problems] == [True]


def test_a_cut_without_the_clock_is_refused_with_the_missing_columns(data):
    with pytest.raises(InputError, match=r"lacks columns .*: qtr, quarter_seconds_remaining$"):
        read(data / "nfl/nflverse/slim_2024.parquet")


def test_a_cut_with_only_the_required_columns_works_with_unknown_timeouts(
    models, opener, events_of
):
    required = [
        "game_id",
        "play_id",
        "home_team",
        "away_team",
        "posteam",
        "play_type",
        "qtr",
        "down",
    ]
    required += [
        "quarter_seconds_remaining",
        "ydstogo",
        "yardline_100",
        "posteam_score",
        "defteam_score",
    ]
    state = Subscriber(models, events_of(opener.select(required))).state
    assert (state["away_score"], state["home_score"], state["home_timeouts"]) == (42, 27, None)
    assert "timeouts_unknown" in state["flags"]


def test_nothing_is_taken_from_the_future(opener, events_of):
    whole = events_of(opener)
    for rows in (3, 13, 14, 48, 101, 150):
        later = pl.int_range(pl.len()) >= rows
        tampered = opener.head(rows + 2).with_columns(
            pl.when(later)
            .then(1)
            .otherwise("quarter_seconds_remaining")
            .alias("quarter_seconds_remaining"),
            pl.when(later)
            .then(0)
            .otherwise("posteam_timeouts_remaining")
            .alias("posteam_timeouts_remaining"),
            home_score=0,
            away_score=99,
        )
        kept = set(opener["play_id"].head(rows).cast(pl.String))
        short = events_of(tampered)
        plays = [play for play in short[1:] if play.id in kept]
        assert plays == whole[1 : 1 + len(plays)]
        assert all(type(event).__name__ != "GameStatus" for event in short)


@pytest.mark.parametrize(
    "save",
    [
        lambda frame: frame.write_csv().encode(),
        lambda frame: gzip.compress(frame.write_csv(null_value="NA").encode()),
        lambda frame: frame.write_csv(separator=";", decimal_comma=True, include_bom=True).encode(),
        lambda frame: (
            b"Week 1\r\n\r\n" + frame.write_csv(separator="\t", line_terminator="\r\n\r\n").encode()
        ),
        lambda frame: frame.rename(str.upper).write_csv().encode(),
        lambda frame: frame.sample(fraction=1, shuffle=True, seed=1).write_csv().encode(),
        lambda frame: pl.concat([frame, frame.head(9)]).write_csv().encode(),
        lambda frame: frame.cast({pl.Int64: pl.Float64}).write_csv().encode(),
    ],
    ids=["csv", "gzip", "semicolons", "title-tabs", "upper", "shuffled", "repeated", "floats"],
)
def test_a_file_as_people_save_it_reads_the_same(data, opener, tmp_path, save):
    (tmp_path / "download").write_bytes(save(opener))
    assert read(tmp_path / "download").game(OPENER) == real_game(data, OPENER)


@pytest.mark.parametrize(
    ("column", "value", "problem"),
    [("down", "7", "play 118 is left out"), ("posteam", "XYZ", "'XYZ' is neither side's code")],
)
def test_a_bad_row_is_named_and_costs_only_itself(opener, events_of, column, value, problem):
    problems = []
    bad = (
        pl.when(pl.col("play_id") == 118)
        .then(pl.lit(value))
        .otherwise(pl.col(column).cast(pl.String))
    )
    events = events_of(opener.with_columns(bad.alias(column)), problems)
    assert len(events) == len(events_of(opener)) - 1
    assert problem in problems[0]


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda frame: frame.drop("play_seq").reverse(), "not in the order of play"),
        (lambda frame: frame.drop("play_seq").sort("yards_gained"), "not in the order of play"),
        (lambda frame: frame.filter(pl.col("play_type").is_in(["run", "pass"])), "every row"),
    ],
)
def test_a_game_that_would_give_wrong_numbers_is_refused(opener, tmp_path, spoil, problem):
    problems = []
    spoil(opener).write_parquet(tmp_path / "game")
    assert read(tmp_path / "game", problems).game(OPENER) is None
    assert problem in problems[-1]


def test_an_impossible_line_or_score_costs_only_that_figure(opener, events_of):
    problems = []
    score = pl.when(pl.col("play_id") == 118).then(999).otherwise("posteam_score")
    events = events_of(opener.with_columns(total_line=0, posteam_score=score), problems)
    assert (events[0].total, len(problems)) == (None, 2)
    assert events[1:] == events_of(opener)[1:]


def test_two_spellings_of_a_club_are_one_team(opener, events_of):
    renamed = opener.with_columns(
        pl.col("away_team").replace("KC", "JAX"), pl.col("posteam", "td_team").replace("KC", "JAC")
    )
    assert events_of(renamed)[1:] == events_of(opener)[1:]


def test_a_safety_is_two_for_the_defence_and_a_kick_from_the_twenty(data):
    step = next(
        s for s in PlayLog(real_game(data, "2014_10_DAL_JAX").events()).steps if s.play.id == "3300"
    )
    assert step.after.home_score - step.before.home_score == 2
    assert (step.after.ball.stage, step.after.ball.attacker, step.after.ball.yards_to_goal) == (
        "kickoff",
        "home",
        80,
    )


@pytest.mark.parametrize("game_id", ["2020_01_LV_CAR", "2016_15_MIA_NYJ", "2018_08_IND_OAK"])
def test_a_wrong_quarter_number_never_turns_the_clock_back(data, game_id):
    times = [(play.period, -play.clock_s) for play in real_game(data, game_id).plays]
    assert times == sorted(times)


def test_a_recovered_kickoff_does_not_give_its_outcome_away(data):
    for game_id, play_id, kicker in (
        ("2024_01_TEN_CHI", "892", "away"),
        ("2020_01_TB_NO", "3509", "home"),
    ):
        play = next(play for play in real_game(data, game_id).plays if play.id == play_id)
        assert (play.before.possession, play.after.possession) == (kicker, kicker)


def test_a_kickoff_from_past_midfield_is_still_the_scorers(data):
    plays = real_game(data, "2019_11_DAL_DET").plays
    kickoff = plays[[play.id for play in plays].index("2221") + 1].before
    assert (kickoff.possession, kickoff.yards_to_goal) == ("away", 35)


def test_overtime_starts_with_the_timeouts_that_the_rules_give(data):
    first = next(play for play in real_game(data, "2021_10_DET_PIT").plays if play.period == 5)
    assert (first.home_timeouts, first.away_timeouts) == (2, 2)
