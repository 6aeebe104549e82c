"""The sample games: real football with simulated tracking, and a simulated rugby league match."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from engine.events import GameInfo, GameStatus, Play
from engine.frames import Frame
from engine.wire import GameKey, decode_fact
from replay.punt_simulator import simulate_punt
from replay.rugby.simulated_match import SimulatedMatch
from replay.script import Script, game_cues
from streams.documents import GameDocument, MatchDocument

SAMPLES_FOLDER = Path(__file__).parent / "sample_games"
# It gives a close match, with a sin bin.
_RUGBY_SEED = 7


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


def sample_match() -> MatchDocument:
    """Its clubs are made up too, so that nobody takes it for a real result."""
    info = GameInfo(revision=0, home_team="Sim Reds", away_team="Sim Blues", season=2025)
    return SimulatedMatch("simulated-nrl", info, _RUGBY_SEED).document


def rugby_sample_script() -> Script:
    match = sample_match()
    return Script([match.key], len(match.events()), partial(game_cues, match, {}))


def _punts(game: GameDocument) -> dict[str, _SimulatedPunt]:
    return {
        play.id: _SimulatedPunt(
            simulate_punt(play.id, at.possession, at.yards_to_goal, seed=int(play.order))
        )
        for play in game.plays
        if play.kind == "punt" and (at := play.before) and at.possession and at.yards_to_goal
    }
