"""From the files, folders and archives that a user names to scripts, or to whole games."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from engine.wire import GameKey, RefusedError, game_key
from replay.files import InputError, Report
from replay.formats import read_path
from replay.listing import Listing
from replay.samples import rugby_sample_scripts, rugby_season_scripts, sample_games, sample_scripts
from replay.script import Cue, Script, game_cues, tracking_cues
from replay.tables import Table
from replay.tracking import TrackedPlay, read_tracking
from streams.documents import GameDocument

SAMPLES_WORD = Path("samples")
BUILT_IN = {
    SAMPLES_WORD: sample_scripts,
    Path("nrl-sample"): rugby_sample_scripts,
    Path("nrl-season"): rugby_season_scripts,
}


def read_documents(paths: Sequence[Path], report: Report) -> Iterator[GameDocument]:
    """Every football game of play-by-play, once, holding one file at a time."""
    seen: set[GameKey] = set()
    for path in dict.fromkeys(paths):
        if _names_samples(path):
            yield from sample_games()
            continue
        for member, contents in read_path(path, (), report):
            if not isinstance(contents, list):
                report(f"{member} is left out: it holds messages or tracking, not play-by-play")
                continue
            for listing in contents:
                if listing.key in seen:
                    report(f"game {listing.key.game} is in two files; {member} is not used")
                elif listing.key.league == "nrl":
                    report(f"{listing.key.game} is left out: it is rugby league")
                elif isinstance(game := listing.load(), GameDocument):
                    seen.add(listing.key)
                    yield game


def read_scripts(
    paths: Sequence[Path],
    tracking_paths: Sequence[Path],
    games: Sequence[str],
    report: Report,
    games_of: Mapping[Path, Collection[str]] | None = None,
) -> list[Script]:
    """One script a game, or a file of messages. `games` narrows all files, `games_of` some."""
    scripts: list[Script] = []
    tracking_tables: list[Table] = []
    listed: dict[GameKey, Listing] = {}
    for path in dict.fromkeys((*paths, *tracking_paths)):
        if path in BUILT_IN and not path.is_file():
            scripts += [s for s in BUILT_IN[path]() if not games or s.games[0].game in games]
            continue
        only = (games_of or {}).get(path)
        for member, contents in read_path(path, games, report, tracking=path in tracking_paths):
            if isinstance(contents, Script):
                scripts.append(contents)
            elif isinstance(contents, Table):
                tracking_tables.append(contents)
            else:
                for listing in (each for each in contents if not only or each.key.game in only):
                    if listing.key in listed:
                        report(f"game {listing.key.game} is in two files; {member} is used")
                    listed[listing.key] = listing
    chosen = [each for each in listed.values() if not games or _ids(each) & set(games)]
    chosen_ids = set[str]().union(*map(_ids, chosen))
    wanted = {*games, *chosen_ids} if games or (games_of and chosen) else None
    tracked = _tracked(tracking_tables, wanted, {*paths, *tracking_paths}, report)
    if tracking_paths and chosen and not tracked.keys() & {each.tracking_id for each in chosen}:
        raise InputError(
            f"no gameId in {', '.join(map(str, tracking_paths))} is the old_game_id of a game "
            "being replayed"
        )
    scripts += _linked_scripts(chosen, tracked, report)
    if len(scripts) == 1:
        scripts = [scripts[0]._replace(cues=partial(_at_least_one, scripts[0]))]
    found = {key.game for script in scripts for key in script.games} | chosen_ids
    _require_games(games, found, [key.game for key in listed])
    return scripts


def no_such_game(game: str, known: Sequence[str], where: str) -> InputError:
    near = get_close_matches(game.upper(), known, n=3, cutoff=0.5)
    hint = f" The nearest ids: {', '.join(near)}" if near else ""
    return InputError(f"there is no game {game!r} in {where}.{hint}")


def _names_samples(path: Path) -> bool:
    return path == SAMPLES_WORD and not path.is_file()


def _ids(listing: Listing) -> set[str]:
    return {listing.key.game, listing.tracking_id or listing.key.game}


def _tracked(
    tables: Sequence[Table], wanted: set[str] | None, named: Collection[Path], report: Report
) -> dict[str, list[TrackedPlay]]:
    tracked: dict[str, list[TrackedPlay]] = {}
    for table in tables:
        try:
            for tracking_id, plays in read_tracking(table, report, wanted).items():
                tracked.setdefault(tracking_id, []).extend(plays)
        except InputError as error:
            if table.path in named:
                raise
            report(str(error))
    return tracked


def _linked_scripts(
    chosen: Sequence[Listing], tracked: dict[str, list[TrackedPlay]], report: Report
) -> Iterator[Script]:
    for listing in chosen:
        plays = tracked.pop(listing.tracking_id or "", [])
        cues = partial(_linked_cues, listing, plays, report)
        yield Script([listing.key], listing.length + _frame_count(plays), cues, listing.kickoff_s)
    if chosen and tracked:
        report(f"{len(tracked)} tracked games have no play-by-play here, and are left out")
        return
    for tracking_id, plays in tracked.items():
        try:
            key = game_key("nfl", tracking_id)
        except RefusedError as error:
            report(f"a game is left out: {error}")
        else:
            yield Script([key], _frame_count(plays), partial(tracking_cues, key, plays))


def _linked_cues(listing: Listing, plays: list[TrackedPlay], report: Report) -> Iterator[Cue]:
    if game := listing.load():
        if unlinked := {play.id for play in plays} - {play.id for play in game.plays}:
            shown = ", ".join(sorted(unlinked)[:5])
            report(f"game {game.key.game}: no play for tracked playId {shown}")
        yield from game_cues(game, {play.id: play for play in plays})


def _at_least_one(script: Script) -> Iterator[Cue]:
    cues = iter(script.cues())
    if (first := next(cues, None)) is None:
        raise InputError("nothing is left to replay")
    yield first
    yield from cues


def _require_games(games: Sequence[str], found: set[str], known: list[str]) -> None:
    for game in games:
        if game not in found:
            raise no_such_game(game, known, "the files")
    if not found:
        raise InputError("there is no game in the files")


def _frame_count(plays: list[TrackedPlay]) -> int:
    return sum(play.frame_count for play in plays)
