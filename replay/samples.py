"""The sample games that ship with Gainline: real plays, with simulated tracking for their punts."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from engine.events import GameInfo, GameStatus, Play
from engine.frames import Frame
from engine.wire import GameKey, decode_fact
from replay.punt_simulator import simulate_punt
from replay.script import Script, game_cues
from streams.documents import GameDocument

SAMPLES_FOLDER = Path(__file__).parent / "sample_games"


class _SimulatedPunt(NamedTuple):
    simulated: list[Frame]
    started_s: None = None

    def frames(self) -> list[Frame]:
        return self.simulated


def sample_games() -> list[GameDocument]:
    games = []
    for path in sorted(SAMPLES_FOLDER.glob("*.jsonl")):
        info, *plays, final = map(decode_fact, path.read_bytes().splitlines())
        assert isinstance(info, GameInfo)
        assert isinstance(final, GameStatus)
        games.append(
            GameDocument(
                GameKey("nfl", path.stem), info, [p for p in plays if isinstance(p, Play)], final
            )
        )
    return games


def sample_scripts() -> list[Script]:
    scripts = []
    for game in sample_games():
        key, punts = game.key, _punts(game)
        length = len(game.events()) + sum(len(punt.frames()) for punt in punts.values())
        scripts.append(Script([key], length, partial(game_cues, game, punts)))
    return scripts


def _punts(game: GameDocument) -> dict[str, _SimulatedPunt]:
    return {
        play.id: _SimulatedPunt(
            simulate_punt(play.id, at.possession, at.yards_to_goal, seed=int(play.order))
        )
        for play in game.plays
        if play.kind == "punt" and (at := play.before) and at.possession and at.yards_to_goal
    }
