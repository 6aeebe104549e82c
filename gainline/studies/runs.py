"""`gainline analyze runs`: the run paper's studies, on any seasons of NFL play-by-play."""

from argparse import Namespace
from collections.abc import Mapping
from typing import Any

import polars as pl

from gainline.console import Problems, note, progress
from gainline.output_paths import make_folder
from gainline.studies.output import Tables, draw, give_tables, print_titled
from gainline.training_input import play_by_play, require_train_extra
from models.bundle import load_models
from models.errors import UserError
from models.run_forecast import club
from replay.releases import Releases

_DIGITS = 4
# The paper compares the NFC West.
_PAPER_TEAMS = ("ARI", "LA", "SEA", "SF")
_MOST_COMPARED = 8
_TITLES = {
    "goodness_of_fit": "Goodness of fit, without touchdowns",
    "teams": "Teams: their shifts, then their fit and forecast in the commonest state",
    "correlations": "Correlations of the teams' shifts",
    "omega_on_outside_log_odds": "The omega shift, regressed on the log odds of an outside run",
    "matched_pairs": "Outside against inside runs in matched pairs, with 95% intervals",
    "runners": "Each team's busiest runner",
    "runner_trend": "Their yards per carry, correlated with their share of outside runs",
}
_HEADINGS = {"yards_per_carry": "yards", "epa_per_carry": "epa", "outside_share": "outside"}


def run(options: Namespace) -> None:
    require_train_extra("this study")
    from training.runs.study.goodness import commonest_state
    from training.runs.study.points import with_own_epa
    from training.runs.study.tables import check_enough, study_tables

    runs = _chosen_runs(options)
    check_enough(runs)
    compared = _compared(options.team, set(runs["team"]))
    make_folder(options.out)
    # One source for every run, since two models' expected points do not compare.
    has_epa = runs.select(pl.col("epa").is_not_null().any().over("file").all()).item()
    with progress(f"studying {runs.height:,} runs", 1, always=True):
        if not has_epa:
            runs = with_own_epa(runs, load_models(options.models), Problems())
        tables = study_tables(runs)
    tables = {
        name: table.with_columns(pl.col(pl.Float64).round_sig_figs(_DIGITS))
        for name, table in tables.items()
    }
    about: dict[str, Any] = {
        "seasons": sorted(runs["season"].unique()),
        "runs": runs.height,
        "outside_share": round(runs.select(pl.mean("outside")).item(), _DIGITS),
        "commonest_state": commonest_state(runs),
        "epa_from": "file" if has_epa else "gainline" if runs["epa"].count() else None,
    }
    draw(options, tables, _state_text(about), compared)
    give_tables(about, tables, lambda: _print(about, tables), options)


def _chosen_runs(options: Namespace) -> pl.DataFrame:
    from training.runs.plays import ordinary_runs
    from training.runs.study.trends import PAPER_SEASONS

    paths, games_of = Releases(note, progress=progress).resolve(play_by_play(options, "nfl"))
    if games_of:
        raise UserError("the study takes whole seasons, such as nfl:2024, and not single games")
    runs = ordinary_runs(paths, Problems(), needs=("posteam", "defteam", "run_gap"))
    if seasons := options.season or (() if options.files else PAPER_SEASONS):
        if missing := sorted({*seasons} - {*runs["season"]}):
            raise UserError(f"the files hold no run of {missing[0]}: choose with --season")
        runs = runs.filter(pl.col("season").is_in(seasons))
    known = runs.drop_nulls(("team", "defence", "outside"))
    if left_out := runs.height - known.height:
        note(f"{left_out:,} runs are left out: posteam, defteam or run_gap is missing or unknown")
    return known


def _compared(names: list[str], teams: set[str]) -> list[str]:
    if unknown := [name for name in names if club(name) not in teams]:
        raise UserError(f"--team {unknown[0][:40]!r} is none of {' '.join(sorted(teams))}")
    if len(names) > _MOST_COMPARED:
        raise UserError(f"one plot compares at most {_MOST_COMPARED} teams")
    usual = _PAPER_TEAMS if teams.issuperset(_PAPER_TEAMS) else sorted(teams)[: len(_PAPER_TEAMS)]
    return list(dict.fromkeys(map(club, names or usual)))


def _state_text(about: Mapping[str, Any]) -> str:
    return "down {down}, {distance} to go, {yards_to_goal} yards out".format(
        **about["commonest_state"]
    )


def _print(about: Mapping[str, Any], tables: Tables) -> None:
    seasons = ", ".join(map(str, about["seasons"]))
    print(f"{about['runs']:,} ordinary runs of {seasons}; {about['outside_share']:.0%} outside.")
    print(f"The commonest state is {_state_text(about)}. Yards and EPA are per carry.")
    if about["epa_from"]:
        print(f"EPA is {'from the files' if about['epa_from'] == 'file' else 'by Gainline'}.")
    print()
    shortened = {name: table.rename(_HEADINGS, strict=False) for name, table in tables.items()}
    print_titled(shortened, _TITLES)
