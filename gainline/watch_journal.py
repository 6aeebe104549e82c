"""Where `watch` keeps its games, so that the same command resumes with the operator's fixes."""

import hashlib
import time
from argparse import Namespace
from pathlib import Path

from gainline.web.stations import desk_path
from models.errors import UserError
from replay.releases import cache_folder
from streams.embedded import journal_lock
from streams.own_plays import notes_path

# Longer than any break in one day's games, and shorter than the gap to the next day's.
_RESUMES_WITHIN_S = 8 * 3600


def watch_journal(options: Namespace) -> Path:
    watched = repr((sorted(options.games), options.date, options.base_url)).encode()
    folder = cache_folder() / "watch"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for old in folder.glob("*.jsonl"):
            if time.time() - old.stat().st_mtime > _RESUMES_WITHIN_S and not _is_open(old):
                for path in (old, desk_path(old), notes_path(old)):
                    path.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"cannot use {folder} ({error.strerror}): name a --journal") from error
    return folder / f"{options.league}-{hashlib.sha256(watched).hexdigest()[:12]}.jsonl"


def _is_open(journal: Path) -> bool:
    try:
        with journal_lock(journal):
            return False
    except TimeoutError:
        return True
