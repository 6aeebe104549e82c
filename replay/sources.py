"""From the files that a user names to scripts. Each file's format is found from its content."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from engine.wire import GameKey, RefusedError, game_key
from replay.files import InputError, Report, read_content
from replay.messages import is_messages, read_messages
from replay.nflverse import PlayByPlay, is_play_by_play
from replay.samples import sample_scripts
from replay.script import Cue, Script, game_cues, tracking_cues
from replay.tables import Table, open_table
from replay.tracking import TrackedPlay, is_tracking, read_tracking

SAMPLES_WORD = Path("samples")


def read_scripts(
    paths: Sequence[Path], tracking_paths: Sequence[Path], games: Sequence[str], report: Report
) -> list[Script]:
    """One script a game, or a file of messages. With `games`, only those."""
    scripts: list[Script] = []
    tracking_tables: list[Table] = []
    source_of: dict[str, PlayByPlay] = {}
    for path in dict.fromkeys((*paths, *tracking_paths)):
        if path == SAMPLES_WORD and not path.is_file():
            scripts += [s for s in sample_scripts() if not games or s.games[0].game in games]
            continue
        content = read_content(path)
        if path not in tracking_paths and is_messages(content):
            scripts.append(read_messages(path, content, games, report))
            continue
        if content[:100].lstrip().startswith((b"{", b"[")):
            raise InputError(f'{path} is JSON, but not one {{"topic", "payload"}} object a line')
        table = open_table(path, content)
        if path in tracking_paths or is_tracking(table):
            tracking_tables.append(table)
        elif is_play_by_play(table):
            source = PlayByPlay(table, report)
            for game_id in source_of.keys() & source.game_ids:
                report(f"game {game_id} is in two files; {path} is used")
            source_of |= dict.fromkeys(source.game_ids, source)
        else:
            raise InputError(
                f"{path} is not nflverse play-by-play, Big Data Bowl tracking or Gainline "
                f"messages. Its columns begin: {', '.join(list(table.columns)[:6])}"
            )
    chosen = {
        game_id: source.tracking_id(game_id)
        for game_id, source in source_of.items()
        if not games or game_id in games or source.tracking_id(game_id) in games
    }
    wanted = {*games, *filter(None, chosen.values())} if games else None
    tracked: dict[str, list[TrackedPlay]] = {}
    for table in tracking_tables:
        for tracking_id, plays in read_tracking(table, report, wanted).items():
            tracked.setdefault(tracking_id, []).extend(plays)
    if tracking_paths and chosen and not tracked.keys() & set(chosen.values()):
        raise InputError(
            f"no gameId in {', '.join(map(str, tracking_paths))} is the old_game_id of a game "
            "being replayed"
        )
    for game_id, linked_id in chosen.items():
        if key := _key(game_id, report):
            plays = tracked.pop(linked_id or "", [])
            length = source_of[game_id].row_count(game_id) + _frame_count(plays)
            cues = partial(_linked_cues, key, source_of[game_id], plays, report)
            scripts.append(Script([key], length, cues))
    if not chosen:
        for tracking_id, plays in tracked.items():
            if key := _key(tracking_id, report):
                scripts.append(
                    Script([key], _frame_count(plays), partial(tracking_cues, key, plays))
                )
    elif tracked:
        report(f"{len(tracked)} tracked games have no play-by-play here, and are left out")
    if len(scripts) == 1:
        scripts = [scripts[0]._replace(cues=partial(_at_least_one, scripts[0]))]
    _require_games(games, {key.game for s in scripts for key in s.games}, chosen, list(source_of))
    return scripts


def _linked_cues(
    key: GameKey, source: PlayByPlay, plays: list[TrackedPlay], report: Report
) -> Iterator[Cue]:
    if game := source.game(key.game):
        if unlinked := {play.id for play in plays} - {play.id for play in game.plays}:
            report(f"game {key.game}: no play for tracked playId {', '.join(sorted(unlinked)[:5])}")
        yield from game_cues(game, {play.id: play for play in plays})


def _at_least_one(script: Script) -> Iterator[Cue]:
    cues = iter(script.cues())
    if (first := next(cues, None)) is None:
        raise InputError("nothing is left to replay")
    yield first
    yield from cues


def _require_games(
    games: Sequence[str], found: set[str], chosen: dict[str, str | None], known: list[str]
) -> None:
    for game in games:
        if game not in found and game not in chosen.values():
            near = get_close_matches(game.upper(), known, n=3, cutoff=0.5)
            hint = f" The nearest ids: {', '.join(near)}" if near else ""
            raise InputError(f"there is no game {game!r} in the files.{hint}")
    if not found:
        raise InputError("there is no game in the files")


def _frame_count(plays: list[TrackedPlay]) -> int:
    return sum(play.frame_count for play in plays)


def _key(game_id: str, report: Report) -> GameKey | None:
    try:
        return game_key("nfl", game_id)
    except RefusedError as error:
        report(f"a game is left out: {error}")
        return None
