"""`gainline analyze rush-pass`: whether rushing or passing better tells who will win."""

from argparse import Namespace

from gainline.console import note
from gainline.studies.of_seasons import Findings, give, heading, read_seasons
from gainline.text_tables import print_table
from training.ratings.rush_pass import BoxScores, study


def run(options: Namespace) -> None:
    seasons = read_seasons(options, "yards")
    box_scores = [BoxScores(season) for season in seasons]
    if lacking := sum(each.left_out for each in box_scores):
        note(f"games left out, for lack of rushing or passing figures: {lacking:,}")
    give(study(box_scores, seasons[0].league), _print, options)


def _print(found: Findings) -> None:
    years = [str(year or "season") for year in found["seasons"]]
    has_paper = any(row["paper"] for row in found["foresight"])
    print(heading(found), end="\n\n")
    print_table(
        f"Foresight: % of {found['games_forecast']:,} winners picked from the earlier weeks",
        [
            {"input": row["input"], "method": row["method"], "mean": row["accuracy"]}
            | ({"paper": row["paper"]} if has_paper else {})
            | dict(zip(years, row["by_season"], strict=True))
            for row in found["foresight"]
        ],
    )
    print()
    weights = found["score_weights"]
    print_table(
        "Markov on a mix of the score and one input: % picked, by the score's weight",
        [
            {"input": name, "best": max(sweep), "at": weights[sweep.index(max(sweep))]}
            | {f"{weight:g}": each for weight, each in zip(weights[::10], sweep[::10], strict=True)}
            for name, sweep in found["mixes"].items()
        ],
    )
    print()
    fits = [{"input": name, "R-squared": value} for name, value in found["r_squared"].items()]
    print_table("The lead in each input, against the final margin", fits, 4)
    for contest, cases in found["win_shares"].items():
        print()
        print_table(
            f"Share of games won by a side that was ahead in {contest}",
            [
                {"ahead in": row["outgained_in"], "all": row["share"]}
                | dict(zip(years, row["by_season"], strict=True))
                for row in cases
            ],
            3,
        )
