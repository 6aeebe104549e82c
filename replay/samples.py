"""The sample games: real football with simulated tracking, and a simulated rugby league match."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from engine.events import GameInfo, GameStatus, Play
from engine.frames import Frame
from engine.wire import GameKey, decode_fact
from replay.punt_simulator import simulate_punt
from replay.rugby.simulated_match import SimulatedMatch
from replay.rugby.simulated_season import planted_strengths, simulated_season
from replay.script import Script, game_cues
from streams.documents import GameDocument, MatchDocument

SAMPLES_FOLDER = Path(__file__).parent / "sample_games"
_RUGBY_SEASON, _RUGBY_SEED = 2025, 7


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
    info = GameInfo(
        revision=0,
        home_team="Sim Reds",
        away_team="Sim Blues",
        home_color="#c8102e",
        away_color="#1f6fd6",
        season=_RUGBY_SEASON,
    )
    return SimulatedMatch("simulated-nrl", info, _RUGBY_SEED).document


def rugby_sample_scripts() -> list[Script]:
    return [_match_script(sample_match())]


def rugby_season_scripts() -> list[Script]:
    season = simulated_season(_RUGBY_SEASON, planted_strengths(_RUGBY_SEED), _RUGBY_SEED)
    return [_match_script(match.document) for match in season]


def _match_script(match: MatchDocument) -> Script:
    return Script([match.key], len(match.events()), partial(game_cues, match, {}))


def _punts(game: GameDocument) -> dict[str, _SimulatedPunt]:
    return {
        play.id: _SimulatedPunt(
            simulate_punt(play.id, at.possession, at.yards_to_goal, seed=int(play.order))
        )
        for play in game.plays
        if play.kind == "punt" and (at := play.before) and at.possession and at.yards_to_goal
    }
