"""`gainline ratings`: a season's team ratings, or a refresh of those that the engine uses."""

from argparse import Namespace

import msgspec
import polars as pl

from gainline.console import Problems, note, progress
from gainline.output_paths import check_table_path, writing_to
from gainline.table_files import write_table
from gainline.text_tables import print_table
from models.errors import UserError
from models.ratings.classic import METHODS
from models.ratings.dated import DatedRatings
from replay.releases import Releases
from replay.results.sources import Detail, read_results
from training.ratings import refresh, tables
from training.ratings.seasons import Season, latest_season

# Each option, and the methods that take it. None stands for --refresh.
_TAKEN_BY: dict[str, tuple[str | None, ...]] = {
    "stat": (*METHODS,),
    **dict.fromkeys(("response", "feature", "linear"), ("complementary",)),
    "models": ("live",),
    **dict.fromkeys(("from_scratch", "tune_before"), (None,)),
    **dict.fromkeys(("method", "season", "out"), (*METHODS, "complementary", "live")),
}


def run(options: Namespace) -> None:
    method = None if options.refresh else options.method or "massey"
    _check(options, method)
    mix = dict(options.stat or [("score", 1.0)])
    by_statistics: Detail = "scores" if [*mix] == ["score"] else "yards"
    games = read_results(
        Releases(note, progress=progress).resolve(options.files)[0],
        problems := Problems(),
        league=options.league,
        seasons=[options.season] if options.season and method != "live" else (),
        detail="possessions" if method == "complementary" else by_statistics,
    )
    if method is None:
        _refresh(games, options, problems)
        return
    season = latest_season(games, options.season)
    if method == "live":
        table = tables.live_table(season, games, options.models, problems)
    elif method == "complementary":
        features = options.feature and [f for f in dict.fromkeys(options.feature) if f != "none"]
        response = options.response or "points"
        table = tables.complementary_table(season, response, features, linear=options.linear)
    else:
        shares = {name: weight / sum(mix.values()) for name, weight in mix.items()}
        table = tables.classic_table(season, method, shares)
    _show({"league": season.league, "season": season.year, "method": method} | table, options)
    _note_limits(season, table, method)


def _check(options: Namespace, method: str | None) -> None:
    for name, methods in _TAKEN_BY.items():
        if getattr(options, name) and method not in methods:
            chosen = f"--method {method}" if method else "--refresh"
            raise UserError(f"--{name.replace('_', '-')} does not go with {chosen}")
    if len(options.stat or ()) > 1 and method != "markov":
        raise UserError("only --method markov mixes several of --stat")
    if options.tune_before and not options.from_scratch:
        raise UserError("--tune-before goes with --from-scratch")
    if options.out:
        check_table_path(options.out, options.files)


def _show(table: tables.Table, options: Namespace) -> None:
    if options.out:
        write_table(pl.DataFrame(table["teams"]), options.out)
    if options.json:
        print(msgspec.json.encode(table).decode())
    elif not options.out:
        mix = table.get("statistics", {})
        basis = [name if len(mix) == 1 else f"{share:.2g} {name}" for name, share in mix.items()]
        title = f"{(table['league'] or '').upper()} {table['season'] or ''}: {table['method']}"
        title += f" on {' + '.join(basis) or table.get('response', 'score')}"
        if "adjusted_for" in table:
            title += f", adjusted for {', '.join(['schedule', 'home', *table['adjusted_for']])}"
        title += f", through {table['through']}" if "through" in table else ""
        print_table(title.lstrip(" :").replace("_", " "), table["teams"], 3)


def _note_limits(season: Season, table: tables.Table, method: str) -> None:
    if method == "live":
        return
    if lacking := season.results.height - table["games"]:
        note(f"games left out, for lack of a figure that this rating needs: {lacking:,}")
    if (
        "score" in table.get("statistics", ())
        and "score" not in season.statistics
        and table["games"]
    ):
        note("these tables have no final scores: the sum of each unit's points stands in")
    played = season.games.games_played() > 0
    if idle := sum(not team["games"] for team in table["teams"]):
        note(f"teams with no result, which are rated as average: {idle:,}")
    if (groups := len({*season.games.groups()[played].tolist()})) > 1:
        note(f"the teams form {groups} groups that no game links; each is taken to be average")


def _refresh(games: pl.DataFrame, options: Namespace, problems: Problems) -> None:
    if games["league"].has_nulls():
        raise UserError("some files' teams are of no league that Gainline knows. Give --league")
    cards = {}
    for (league,), own in sorted(games.partition_by("league", as_dict=True).items()):
        if options.from_scratch:
            results = refresh.results_in(own, problems)
            artifact, changed = refresh.built_afresh(league, results, options.tune_before), True
        else:
            current = refresh.current_artifact(league, options.refresh)
            artifact = refresh.carried_forward(current, own, problems)
            changed = artifact is not current
        with writing_to(options.refresh):
            artifact.save(options.refresh)
        cards[league], through = artifact.card, DatedRatings(artifact).through
        if not options.json:
            news = artifact.card.trained_on if changed else f"no new result after {through}"
            print(f"{league}: {news}; saved in {options.refresh}")
    if options.json:
        print(msgspec.json.encode(cards).decode())
