"""How the rugby studies read a season, and hand back their tables."""

from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from engine.wire import encode
from gainline.console import note
from gainline.output_paths import check_page_path
from gainline.rugby.inputs import read_matches
from models.bundle import load_models
from models.errors import UserError
from models.rugby.clubs import club
from training.evaluation.estimates import rounded
from training.evaluation.text import season_spans
from training.rugby.matches import Match
from training.rugby.season import play_table

_DIGITS = 4


class Season(NamedTuple):
    matches: list[Match]
    plays: pl.DataFrame
    # What every view of it must say: how much there is, and what is simulated.
    about: dict[str, Any]

    @property
    def caption(self) -> str:
        about = self.about
        count = f"{about['matches']:,} {'SIMULATED ' * about['simulated']}match"
        return (
            f"{count}{'es' * (about['matches'] != 1)} of {season_spans(about['seasons'])}. "
            f"exTrySet was trained on {about['trained_on']} tackles."
        )

    def team_named(self, name: str) -> str:
        teams: list[str] = self.plays["team"].unique().sort().to_list()
        for team in teams:
            if club(team).lower() == club(name).lower():
                return team
        raise UserError(f"no team is called {name!r}. The teams: {', '.join(teams)}")


def read_season(options: Namespace) -> Season:
    check_page_path(options.out)
    model, found = load_models(options.models).rugby, read_matches(options.files, options.season)
    matches = [match for match in found if match.has_tackles]
    if not matches:
        raise UserError(
            "these matches have no tackles: give a league export or a table of tackles, or the "
            "word nrl-season for a simulated season"
        )
    if len(matches) < len(found):
        note(f"{len(found) - len(matches):,} matches have no tackles, and are left out")
    about = {
        "matches": len(matches),
        "seasons": sorted({match.season for match in matches}),
        "simulated": any(match.simulated for match in matches),
        "trained_on": model.settings.tackles_trained_on,
    }
    return Season(matches, play_table(matches, model), about)


def deliver(
    options: Namespace,
    about: Mapping[str, Any],
    tables: Mapping[str, pl.DataFrame],
    show: Callable[[], None],
    draw: Callable[[Path], None] | None = None,
) -> None:
    if draw and options.out:
        draw(options.out)
        note(f"drew {options.out}")
    if options.json:
        listed = {name: table.to_dicts() for name, table in tables.items()}
        print(encode(rounded({**about, **listed}, _DIGITS)).decode())
    else:
        show()
