"""`gainline analyze rugby-dvoa`: every team's attack and defence, by round and by zone."""

from argparse import Namespace
from pathlib import Path

from gainline.rugby.report import deliver, read_season
from gainline.text_tables import print_table
from training.rugby.season import by_round, by_zone, ladder


def run(options: Namespace) -> None:
    season = read_season(options)
    tables = {
        "teams": ladder(season.matches, season.plays),
        "by_round": by_round(season.plays),
        "by_zone": by_zone(season.plays),
    }
    team = season.team_named(options.team) if options.team else tables["teams"]["team"][0]

    def show() -> None:
        print(season.caption)
        print_table(
            "\nDVOA, in points of exTrySet a play. A good defence's is negative.",
            tables["teams"].to_dicts(),
        )
        for name in ("by_round", "by_zone"):
            own = tables[name].filter(team=team).drop("team")
            print_table(f"\n{team}, {name.replace('_', ' ')}", own.to_dicts())

    def draw(path: Path) -> None:
        from gainline.studies.rugby_pages import draw_dvoa

        draw_dvoa(tables, team, season.caption, path)

    deliver(options, season.about, tables, show, draw)
