import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure

from gainline.cli import main
from models.artifacts import SHIPPED, load_artifact
from models.bundle import load_models
from models.ratings.dated import Fixture
from models.ratings.filter import Settings
from tests.served import json_lines

HEADER = "date,home_team,away_team,home_score,away_score\n"
WEEK_1 = "2026-09-13,CAR,BUF,45,0\n2026-09-13,NE,MIA,20,17\n"
WEEK_2 = "2026-09-20,CAR,NE,31,3\n"
TO_COME = "2026-09-27,SEA,CAR,,\n"
BOX_SCORES = "nfl/nfl_team_stats_2002-2023.csv.gz"
SOURCES = {
    "nfl": "nfl/nflverse_schedules_1999_2026.parquet",
    "cfb": "college/cfb_schedules_2001_2024.parquet",
    "nrl": "rugby/aussportsbetting_nrl_2009_2025.csv.gz",
}


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        code, printed = main(list(map(str, arguments))), capsys.readouterr()
        assert code == status, printed.err
        return printed

    return run


@pytest.fixture
def saved(tmp_path):
    def saved(rows):
        (path := tmp_path / "results.csv").write_text(HEADER + rows)
        return path

    return saved


def tables_in(folder, league="nfl"):
    return load_artifact(folder, f"ratings_{league}").arrays(f"ratings_{league}.npz")


@pytest.mark.parametrize(
    "method", ["keener", "massey", "offence-defence", "markov", "complementary", "live"]
)
@pytest.mark.parametrize("rows", [TO_COME, WEEK_1 + TO_COME, WEEK_1 + WEEK_2 + TO_COME])
def test_every_method_rates_a_season_that_has_barely_begun(run, saved, method, rows):
    table = json.loads(run("ratings", saved(rows), "--method", method, "--json").out)
    teams = {team["team"]: team for team in table["teams"]}
    assert (table["league"], table["season"], teams["SEA"]["games"]) == ("nfl", 2026, 0)
    if "BUF" in teams and method != "live":
        assert teams["CAR"]["rating"] > teams["SEA"]["rating"] > teams["BUF"]["rating"]


@pytest.mark.parametrize(
    ("files", "league"),
    [
        ("nfl/espn/summary", "nfl"),
        ("feeds/sportradar/nfl_2018_BAL_CIN_final_pbp*", "nfl"),
        ("college/espn/untouched", "cfb"),
        ("college/espn/games_index.parquet", "cfb"),
        ("rugby/championdata/untouched", "nrl"),
        ("rugby/nrlcom/raw*", "nrl"),
        ("rugby/nrl_2020_r3*", "nrl"),
    ],
)
def test_every_kind_of_file_is_rated(run, data, files, league):
    table = json.loads(run("ratings", *data.glob(files), "--method=complementary", "--json").out)
    assert table["league"] == league
    assert sum(team["games"] for team in table["teams"]) == 2 * table["games"] > 0


def test_the_papers_tables_give_its_ratings_on_a_plain_install(data):
    tables = map(str, data.glob("college/skripnikov/IMPUTED_EFFICIENCY_*"))
    options = ["ratings", *tables, "--method=complementary", "--season=2019", "--linear", "--json"]
    plain = "import sys; sys.modules.update(scipy=None, sklearn=None, jax=None)"
    code = f"{plain}; from gainline.cli import main; main({options!r})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    offences = {team["team"]: team["offence"] for team in json.loads(done.stdout)["teams"]}
    assert [offences[team] for team in ("Ohio State", "Louisiana State", "Alabama")] == (
        pytest.approx([52.587321, 52.303883, 46.978243], abs=1e-6, rel=0)
    )


def test_a_teams_name_stays_text(run, saved, tmp_path):
    path = saved("2026-09-13,=1+1,\x1b[2JB,3,0\n")
    assert "\x1b" not in run("ratings", path).out
    run("ratings", path, "--out", tmp_path / "table.csv")
    assert pl.read_csv(tmp_path / "table.csv")["team"][0] == "'=1+1"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--stat rush-yards", "no rush_yards for 2026. They have: score"),
        ("--stat score=2 --stat rush-yards", "only --method markov"),
        ("--linear", "--linear does not go with --method massey"),
        ("--season 1999", "they run from 2026 to 2026"),
        ("--refresh x --tune-before 2020", "goes with --from-scratch"),
    ],
)
def test_a_rating_that_cannot_be_given_says_why(run, saved, options, cause):
    assert cause in run("ratings", saved(WEEK_1), *options.split(), status=2).err


def test_a_refresh_moves_later_games_and_no_earlier_one(run, saved, tmp_path, models):
    run("ratings", saved(WEEK_1), "--refresh", tmp_path / "models")
    fresh, shipped = load_models(tmp_path / "models").ratings["nfl"], models.ratings["nfl"]
    that_day, later = (Fixture("CAR", "BUF", 2026, f"2026-09-{day}") for day in (13, 20))
    assert fresh.prior(that_day) == shipped.prior(that_day)
    assert fresh.prior(later).home_margin > shipped.prior(later).home_margin + 3


def test_a_refresh_names_a_team_that_it_has_never_seen(run, saved, tmp_path):
    misspelt = saved(WEEK_1.replace("MIA", "Dolfins"))
    assert "spelling: dolfins" in run("ratings", misspelt, "--refresh", tmp_path / "models").err


def test_refreshes_in_any_order_with_a_correction_equal_one_refresh(run, saved, tmp_path):
    for rows in (WEEK_2, WEEK_1.replace("45", "4"), WEEK_1):
        run("ratings", saved(rows), "--refresh", tmp_path / "weekly")
    assert "no new result" in run("ratings", saved(WEEK_2), "--refresh", tmp_path / "weekly").out
    run("ratings", saved(WEEK_1 + WEEK_2), "--refresh", tmp_path / "once")
    np.testing.assert_equal(tables_in(tmp_path / "weekly"), tables_in(tmp_path / "once"))


def test_a_season_of_refreshes_equals_a_fit_from_scratch(run, data, tmp_path):
    games = pl.read_parquet(data / SOURCES["nfl"])
    games.filter(pl.col("season") < 2021).write_parquet(tmp_path / "early.parquet")
    run("ratings", tmp_path / "early.parquet", "--refresh", tmp_path, "--from-scratch")
    early, shipped = tables_in(tmp_path)["margins"], tables_in(SHIPPED)["margins"]
    # Nor does a week's row depend on the results after it.
    assert np.abs(early - shipped[: len(early)]).max() <= 1
    run("ratings", data / SOURCES["nfl"], "--refresh", tmp_path)
    assert np.abs(tables_in(tmp_path)["margins"] - shipped).max() <= 1


@pytest.mark.parametrize("league", SOURCES)
def test_the_shipped_ratings_are_what_the_command_gives(run, data, tmp_path, monkeypatch, league):
    card = load_artifact(SHIPPED, f"ratings_{league}").card
    # The search's last step, from where it ended, has to stay put.
    monkeypatch.setattr("training.ratings.tuning._START", Settings(**card.settings))
    monkeypatch.setattr("training.ratings.tuning._STEPS", (1.15,))
    tuning = ["--tune-before", 2024] if league == "nrl" else []
    run("ratings", data / SOURCES[league], "--refresh", tmp_path, "--from-scratch", *tuning)
    built, shipped = tables_in(tmp_path, league), tables_in(SHIPPED, league)
    assert built.pop("teams").tolist() == shipped.pop("teams").tolist()
    for name, table in shipped.items():
        # Ratings are whole twentieths of a point, and another processor may round the other way.
        np.testing.assert_allclose(
            built[name], table, atol=name in ("margins", "totals"), rtol=1e-6
        )


def test_tuning_follows_the_earlier_seasons_and_never_the_later(run, saved, tmp_path):
    def settings(later_score):
        """Simulated: the better side changes every season, so ratings should fade fast."""
        rows = [
            f"{year}-10-{day:02},KC,BUF,{later_score if year == 2020 else 60 * (year % 2)},30\n"
            for year in range(2015, 2021)
            for day in (1, 8, 15)
        ]
        options = "--refresh", tmp_path, "--from-scratch", "--tune-before=2020", "--json"
        return json.loads(run("ratings", saved("".join(rows)), *options).out)["nfl"]["settings"]

    assert (chosen := settings(3)) == settings(70)
    assert chosen["half_life_days"] < 200


def test_plots_are_drawn_even_if_the_reader_stops_early(data, tmp_path, monkeypatch):
    monkeypatch.setattr("gainline.studies.rush_pass._print", lambda found: sys.exit())
    monkeypatch.setattr("gainline.studies.rush_pass_plots.figures", lambda _: [("a", Figure())])
    with pytest.raises(SystemExit):
        main(["analyze", "rush-pass", str(data / BOX_SCORES), "--season=2023", f"--out={tmp_path}"])
    assert (tmp_path / "a.png").exists()


def test_no_spread_reaches_the_engine(run):
    updates = json_lines(run("replay", "samples", "--game=2017020500", "--no-spread", "--json").out)
    assert {update["prior"] for update in updates if "prior" in update} == {"ratings"}


@pytest.mark.parametrize(
    ("study", "heading", "plots"),
    [(["rush-pass"], "Foresight", 4), (["complementary", "--repeats=1"], "later games", 5)],
)
def test_each_study_prints_tables_and_draws_plots(run, data, tmp_path, study, heading, plots):
    printed = run("analyze", *study, data / BOX_SCORES, "--season=2023", "--out", tmp_path)
    assert printed.out.startswith("NFL 2023, 285 games")
    assert heading in printed.out
    assert len(list(tmp_path.glob("*.png"))) == plots


def test_the_complementary_study_prints_json_for_every_response(run, data):
    options = "--season=2022-23", "--response=all", "--repeats=0", "--json"
    found = json.loads(run("analyze", "complementary", data / BOX_SCORES, *options).out)
    assert {each["response"] for each in found["selection"]} == {"points", "yards"}
    assert found["shifts"][0]["slopes"]["turnovers_per_possession"] > 0
    assert [row["standard_error"] > 0 for row in found["prediction"]] == [True, False, True, True]


@pytest.mark.parametrize(
    ("study", "of_scores", "of_three_games"),
    [("rush-pass", "no rush_yards", "two weeks"), ("complementary", "box scores", "too few games")],
)
def test_a_study_says_when_the_files_are_too_little(run, saved, study, of_scores, of_three_games):
    assert of_scores in run("analyze", study, saved(WEEK_1), status=2).err
    assert of_three_games in run("analyze", study, "samples", status=2).err
