"""Downloads and caches nflverse seasons, named as `nfl:2024` or `nfl:2024_22_KC_PHI`."""

import os
import re
import time
import urllib.request
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import HTTPError
from urllib.parse import urlsplit

from platformdirs import user_cache_path

from replay.files import InputError, Report
from replay.nflverse import PlayByPlay
from replay.sources import no_such_game
from replay.tables import open_table

RELEASES_URL = "https://github.com/nflverse/nflverse-data/releases/download"
# A season is about 20 MB.
MAX_DOWNLOAD_BYTES = 256 << 20
SILENCE_LIMIT_S = 20
DOWNLOAD_LIMIT_S = 900
_FIRST_SEASON = 1999
_FIRST_SEASON_OF_22_WEEKS = 2021
_CHUNK_BYTES = 1 << 16
_NAME = re.compile(r"nfl:((\d{4})(_\d\d_[a-z]{2,3}_[a-z]{2,3})?)", re.IGNORECASE)

# Given a label and the size in bytes (0 if unknown), yields a function that takes bytes received.
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]


def cache_folder() -> Path:
    return Path(os.environ.get("GAINLINE_CACHE") or user_cache_path("gainline")).expanduser()


@dataclass(frozen=True)
class Releases:
    report: Report
    base_url: str | None = None
    progress: Progress = lambda label, size_bytes: nullcontext(lambda count: None)

    def resolve(
        self, names: Sequence[Path], games: Collection[str] = ()
    ) -> tuple[list[Path], dict[Path, set[str]]]:
        """The names as files, and the games meant in those that were named by game."""
        paths = []
        games_of: dict[int, set[str]] = {}
        whole_seasons = set()
        for name in names:
            if not str(name).lower().startswith("nfl:") or os.path.lexists(name):
                paths.append(name)
                continue
            season, game = _parse(str(name))
            paths.append(_cached(season))
            games_of.setdefault(season, set()).update([game] if game else [])
            whole_seasons |= set() if game else {season}
        for season, named in games_of.items():
            chosen = {game for game in games if game.startswith(f"{season}_")}
            self._ensure(season, named | chosen, season in whole_seasons and not chosen)
        return paths, {_cached(s): named for s, named in games_of.items() if s not in whole_seasons}

    def _ensure(self, season: int, games: set[str], whole: bool) -> None:
        path = _cached(season)
        try:
            held = _season_in(path, season)
        except InputError:
            held = None
        if held and all(_is_final(held, game) for game in games) and not whole:
            return
        if held and whole and all(_is_final(held, g) for g in {*games, _super_bowl(held, season)}):
            return
        try:
            held = self._download(season, path)
        except InputError as error:
            if held is None:
                raise InputError(f"{error}, and the cache has no copy") from error
            if missing := games - set(held.game_ids):
                raise InputError(f"{error}, and the cached copy has no {min(missing)}") from error
            self.report(f"{error}; the cached copy is used, and may be out of date")
        if missing := games - set(held.game_ids):
            raise no_such_game(min(missing), held.game_ids, f"nflverse's season {season}")

    def _download(self, season: int, path: Path) -> PlayByPlay:
        base_url = self.base_url or os.environ.get("GAINLINE_NFLVERSE_URL") or RELEASES_URL
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".download-", dir=path.parent) as folder:
                part = Path(folder, path.name)
                part.write_bytes(self._fetch(f"{base_url.rstrip('/')}/pbp/{path.name}", season))
                try:
                    fetched = _season_in(part, season)
                except InputError as error:
                    raise InputError(
                        f"what was downloaded is not the play-by-play of season {season}"
                    ) from error
                part.replace(path)
        except OSError as error:
            raise InputError(
                f"cannot write to the cache {path.parent} ({error.strerror}; GAINLINE_CACHE "
                "names another folder)"
            ) from error
        return fetched

    def _fetch(self, url: str, season: int) -> bytes:
        too_large = ValueError(f"it is over the limit of {MAX_DOWNLOAD_BYTES >> 20} MiB")
        deadline_s, content = time.monotonic() + DOWNLOAD_LIMIT_S, bytearray()
        try:
            if urlsplit(url).scheme not in ("http", "https"):
                raise ValueError("the base URL must begin with http:// or https://")
            with urllib.request.urlopen(url, timeout=SILENCE_LIMIT_S) as response:
                size_bytes = response.length or 0
                if size_bytes > MAX_DOWNLOAD_BYTES:
                    raise too_large
                with self.progress(f"downloading season {season}", size_bytes) as advance:
                    while chunk := response.read1(_CHUNK_BYTES):
                        content += chunk
                        advance(len(chunk))
                        if len(content) > MAX_DOWNLOAD_BYTES:
                            raise too_large
                        if time.monotonic() > deadline_s:
                            raise ValueError(f"it took over the limit of {DOWNLOAD_LIMIT_S} s")
            if len(content) < size_bytes:
                raise ValueError("the connection broke off")
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            if isinstance(error, HTTPError):
                cause = "nflverse has no such season" if error.code == 404 else f"HTTP {error.code}"
                error.close()
            raise InputError(f"cannot download season {season}: {cause}") from error
        return bytes(content)


def _parse(name: str) -> tuple[int, str | None]:
    found = _NAME.fullmatch(name)
    if not found:
        raise InputError(f"{name} is not a season or a game, as in nfl:2024 or nfl:2024_22_KC_PHI")
    if int(found[2]) < _FIRST_SEASON:
        raise InputError(f"nflverse's play-by-play begins in {_FIRST_SEASON}")
    return int(found[2]), found[1].upper() if found[3] else None


def _cached(season: int) -> Path:
    return cache_folder() / "nflverse" / f"play_by_play_{season}.parquet"


def _season_in(path: Path, season: int) -> PlayByPlay:
    """Reads every column that a replay will. Problems with rows are for the replay to report."""
    source = PlayByPlay(open_table(path), lambda problem: None)
    if not any(game.startswith(f"{season}_") for game in source.game_ids):
        raise InputError(f"{path} has no game of {season}")
    return source


def _is_final(source: PlayByPlay, game_id: str | None) -> bool:
    game = source.game(game_id) if game_id and game_id in source.game_ids else None
    return bool(game and game.status)


def _super_bowl(source: PlayByPlay, season: int) -> str | None:
    week = 22 if season >= _FIRST_SEASON_OF_22_WEEKS else 21
    return next((game for game in source.game_ids if game.startswith(f"{season}_{week}_")), None)
