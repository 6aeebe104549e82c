import json
import shutil

import polars as pl
import pytest

from gainline.cli import main
from training.punts.classifiers import PAPER_MODEL, out_of_fold
from training.punts.flights import TRACKING
from training.punts.outcomes import IS_RETURNABLE, LANDINGS, PLAYS, read_outcomes
from training.punts.study.mid_flight import FEATURES, MID_FLIGHT, read_mid_flight
from training.punts.study.rankings import ranking_tables
from training.punts.study.tendencies import tendency_tables


@pytest.fixture(scope="module")
def returnable(data):
    return read_outcomes(data, pytest.fail).filter(IS_RETURNABLE)


@pytest.fixture(scope="module")
def mid_flight(data, returnable):
    return read_mid_flight(data, returnable, pytest.fail)


def as_saved(data, folder, rows):
    for path in PLAYS, LANDINGS:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(data / path, folder / path)
    table = rows(pl.read_csv(data / MID_FLIGHT, infer_schema=False))
    table.write_csv(folder / MID_FLIGHT, compression="gzip")
    return folder


def one_week(rows):
    return rows.filter(pl.col("gameId").str.starts_with("20191006"))


def test_the_papers_rules_of_thumb_hold(returnable):
    tables = tendency_tables(returnable)
    fair_catches = tables["choices"].filter(snap="30-39", choice="fair_catch").row(0, named=True)
    assert (round(fair_catches["landing_q25"]), round(fair_catches["landing_q75"])) == (16, 24)
    assert tables["bail_lines"].filter(snap="30-39")["beats_fair_catch"].item() == 14
    assert tables["bail_lines"].filter(snap="40-49")["beats_return"].item() == 5
    for name in "choices", "landings", "net_yards":
        assert tables[name]["punts"].sum() == 2 * returnable["choice"].count()


def test_the_teams_rank_as_in_the_docs(mid_flight):
    difficult = mid_flight.filter(out_of_fold(PAPER_MODEL, mid_flight, FEATURES) >= 0.5)
    teams = ranking_tables(difficult)["teams"]
    assert (teams.height, teams["team"][:4].to_list()) == (32, ["KC", "TB", "LV", "CLE"])


def test_a_touchback_is_no_gain_of_the_returners_and_few_punts_give_no_rank():
    results = ["return"] * 10 + ["touchback"] * 5 + ["fair catch"] * 5 + ["return"] * 19
    punts = pl.DataFrame({"result": results, "nflidret": [1] * 20 + [2] * 19}).with_columns(
        zero_or_loss=pl.int_range(pl.len()).is_in([0, 1, 15, 16, 17, 18, 19]),
        team=pl.lit("LV"),
        playernameret=pl.lit("Same Name"),
    )
    [row] = ranking_tables(punts)["returners"].to_dicts()
    assert (row["faced"], row["returned"], row["gained"], row["gain_rate"]) == (20, 10, 8, 0.4)
    assert (row["low"], row["high"]) == pytest.approx((0.219, 0.613), abs=0.001)


def test_oakland_and_las_vegas_are_one(data, returnable, mid_flight, tmp_path):
    def in_oakland(rows):
        is_then = (pl.col("teamRet") == "LV") & (pl.col("gameId") < "2020")
        return rows.with_columns(teamRet=pl.when(is_then).then(pl.lit("oak")).otherwise("teamRet"))

    punts = read_mid_flight(as_saved(data, tmp_path, in_oakland), returnable, pytest.fail)
    assert "oak" in punts["teamret"]
    assert punts["team"].equals(mid_flight["team"])


def test_a_landing_with_no_known_direction_is_reported(data, tmp_path):
    landings = pl.read_csv(as_saved(data, tmp_path, one_week) / LANDINGS, infer_schema=False)
    landings[0, "playDirection"] = "rite"
    landings.write_csv(tmp_path / LANDINGS, compression="gzip")
    problems = []
    read_outcomes(tmp_path, problems.append)
    [problem] = problems
    assert "1 row(s) whose playDirection is not left or right" in problem


def test_the_command_gives_every_table_and_plot(data, tmp_path, capsys):
    tracking = pl.scan_parquet(data / TRACKING).filter(pl.col("gameId") // 100 % 10_000 >= 1220)
    tracking.sink_parquet(as_saved(data, tmp_path, one_week) / TRACKING)
    out = tmp_path / "out"
    assert main(["analyze", "punts", "--data", str(tmp_path), "--json", "--out", str(out)]) == 0
    tables = json.loads(capsys.readouterr().out)["tables"]
    assert {path.stem for path in out.glob("*.csv")} == tables.keys()
    assert len(tables["classifiers"]) == 6
    assert [play["moment"] for play in tables["plays"]] == ["mid-flight", "decision frame"]
    for play in tables["plays"]:
        assert (out / f"risk_{play['play'].replace(':', '_')}.png").stat().st_size > 10_000
        # The map agrees with the play's own figure at the spot where it was.
        moved = "returner" if play["moment"] == "mid-flight" else "ball"
        at = pl.DataFrame(tables["places"]).filter(play=play["play"], who=moved).row(0, named=True)
        cell = pl.DataFrame(tables["risk_maps"]).filter(
            play=play["play"], yard_line=round(at["yard_line"]), y=round(at["y"])
        )
        assert cell[PAPER_MODEL].item() == pytest.approx(play[PAPER_MODEL], abs=0.05)


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (one_week, ["--play", "2019100606:1"], "2019100606:1 is no penalty-free punt"),
        (lambda rows: rows.head(20), [], "the study needs 20 of each"),
        (lambda rows: rows.drop("xRet"), [], "mid-flight needs: xret"),
    ],
)
def test_what_cannot_be_studied_is_named(data, tmp_path, capsys, rows, options, cause):
    assert main(["analyze", "punts", "--data", str(as_saved(data, tmp_path, rows)), *options]) == 2
    assert cause in capsys.readouterr().err
