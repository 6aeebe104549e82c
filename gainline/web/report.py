"""The dashboard as one HTML file, with its games, scripts and styles inside it."""

import base64
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from engine.updates import Update
from engine.wire import GameKey, encode
from gainline.web.board import Board
from gainline.web.listing import game_list
from gainline.web.page_feed import page_message
from models.errors import UserError
from streams.whole_file import write_whole

# A game takes about 1 MB, and the page reads them all when it opens.
MAX_GAMES = 32
_PAGES = Path(__file__).parent / "pages"
_IMPORT = re.compile(r'from "\./([\w.]+)"')


class Report:
    def __init__(self, games: int) -> None:
        if games > MAX_GAMES:
            raise UserError(
                f"a report holds up to {MAX_GAMES} games, not {games:,}: choose some with --game"
            )
        self._boards: dict[GameKey, Board] = {}

    def add(self, updates: Iterable[Update]) -> None:
        for update in updates:
            key = GameKey(update.league, update.game)
            if key not in self._boards:
                self._boards[key] = Board(key)
            self._boards[key].take([encode(update)])

    def write(self, path: Path) -> None:
        saved = {
            "games": game_list((board, {}) for board in self._boards.values()),
            "messages": {
                "/".join(key): msgspec.Raw(page_message(board, "", "everything", {"now_s": 0}))
                for key, board in self._boards.items()
            },
        }
        # Within a script element, only "<" can end it or begin a comment.
        data = msgspec.json.encode(saved).decode().replace("<", r"\u003c")
        block = f'<script id="saved" type="application/json">{data}</script></body>'
        try:
            write_whole(path, _whole_page().replace("</body>", block).encode())
        except OSError as error:
            raise UserError(f"cannot write {path}: {error}") from error


def _whole_page() -> str:
    page = re.sub(r'<link rel="icon".*?>', "", _text("dashboard.html"))
    page = re.sub(
        r'<link rel="stylesheet" href="/pages/(.+?)">',
        lambda link: f"<style>{_text(link[1])}</style>",
        page,
    )
    page = re.sub(
        r'<script type="module" src="/pages/(.+?)"></script>',
        lambda script: _modules(script[1]),
        page,
    )
    return re.sub(
        r'<script src="/pages/(vendor/\w+)\.min\.js"></script>',
        lambda script: (
            f"<!--\n{_text(script[1] + '.LICENSE.txt')}-->"
            f'<script src="{_data_url(_text(script[1] + ".min.js"))}"></script>'
        ),
        page,
    )


def _modules(first: str) -> str:
    sources, waiting = dict[str, str](), [first]
    for name in waiting:
        if name not in sources:
            waiting += _IMPORT.findall(source := _text(name))
            sources[name] = _data_url(_IMPORT.sub(r'from "\1"', source))
    imports = msgspec.json.encode({"imports": sources}).decode()
    start = f'<script type="module">import "{first}"</script>'
    return f'<script type="importmap">{imports}</script>{start}'


def _data_url(script: str) -> str:
    return f"data:text/javascript;charset=utf-8;base64,{base64.b64encode(script.encode()).decode()}"


def _text(name: str) -> str:
    return (_PAGES / name).read_text(encoding="utf-8")
