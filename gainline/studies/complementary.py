"""`gainline analyze complementary`: what one unit's play does for the other's figures."""

from argparse import Namespace

from gainline.console import progress
from gainline.studies.of_seasons import Findings, give, heading, read_seasons
from gainline.text_tables import print_table
from models.ratings.statistics import CANDIDATES, RESPONSES
from training.ratings.complementary_study import study
from training.ratings.prediction import LAST_RATED_WEEK

_FEATURES_SHOWN = 8
_TEAMS_SHOWN = 5


def run(options: Namespace) -> None:
    seasons = read_seasons(options, "possessions")
    responses = list(dict.fromkeys(options.response or ["points"]))
    if "all" in responses:
        responses = [name for name in RESPONSES if all(each.has(name) for each in seasons)]
    with progress(
        "selecting", len(seasons) * len(responses) * len(CANDIDATES), always=True
    ) as step:
        found = study(seasons, responses, options.repeats, step)
    give(found, _print, options)


def _print(found: Findings) -> None:
    print(heading(found))
    for each in found["selection"]:
        error = each["cv_squared_error"]
        print_table(
            f"\n{each['response']}, {each['candidates']} candidates: seasons that chose each"
            + (f" (CV squared error {error:,.2f})" if error else ""),
            [
                {"the other side's": row["feature"], "share": row["share"]}
                | {rule.replace("_lasso", ""): n for rule, n in row["seasons_chosen"].items()}
                for row in each["features"][:_FEATURES_SHOWN]
            ],
        )
    for each in found["shifts"]:
        print(
            f"\n{each['response']}, {each['adjustment']} adjustment: a unit moves "
            f"{each['mean_places_moved']:.1f} places on average and {each['most_places_moved']} at "
            f"most. Offences keep {each['spread_of_offences_kept']:.0%} of their spread."
        )
        print("Slopes:", ", ".join(f"{name} {size:+.3g}" for name, size in each["slopes"].items()))
        moved = sorted(each["teams"], key=lambda team: -abs(team["rank"] - team["rank_before"]))
        print_table(f"The largest moves of {each['season'] or 'the season'}", moved[:_TEAMS_SHOWN])
    if found["prediction"]:
        title = f"\nForecasts of later games, from ratings through week {LAST_RATED_WEEK}"
        print_table(title, found["prediction"], 3)
    else:
        print(f"\nNo season has enough games both to week {LAST_RATED_WEEK} and after to forecast.")
