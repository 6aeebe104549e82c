"""`gainline analyze rugby-last-tackle`: what sides choose, and what they get for it."""

from argparse import Namespace
from pathlib import Path

from gainline.rugby.report import deliver, read_season
from gainline.text_tables import print_table
from training.rugby.season import last_tackle_choices, last_tackle_teams


def run(options: Namespace) -> None:
    season = read_season(options)
    choices, teams = last_tackle_choices(season.plays), last_tackle_teams(season.plays)

    def show() -> None:
        print(season.caption)
        print_table(
            "\nThe last tackle, with the mean points from the rest of the set", choices.to_dicts()
        )
        if "unknown" in choices["choice"]:
            print("A choice is unknown if the file has no kicks, or a field goal was tried.")
        print_table("\nInside the 20, in points a last tackle", teams.to_dicts())

    def draw(path: Path) -> None:
        from gainline.studies.rugby_pages import draw_last_tackle

        draw_last_tackle(choices, teams, season.caption, path)

    deliver(options, season.about, {"choices": choices, "teams": teams}, show, draw)
