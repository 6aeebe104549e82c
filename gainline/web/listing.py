"""The list of games, most tense first."""

from collections.abc import Iterable
from typing import Any

import msgspec

from engine.updates import WinProbability
from gainline.web import captions
from gainline.web.board import Board

_CHART_POINTS = 80
_RANK_OF_STATUS = {"scheduled": 1, "final": 2}


def game_list(boards: Iterable[tuple[Board, dict[str, Any]]]) -> list[dict[str, Any]]:
    """Each board comes with what is known of its feed."""
    games = [entry | feed for board, feed in boards if (entry := _entry(board))]
    return sorted(
        games,
        key=lambda game: (_RANK_OF_STATUS.get(game["status"], 0), -game["tension"], game["game"]),
    )


def _entry(board: Board) -> dict[str, Any] | None:
    state, kept = board.state, board.present.get("win_probability")
    if not (state and kept):
        return None
    chances = msgspec.json.decode(kept.json, type=WinProbability)
    history = list(board.home_chances())
    points = min(len(history), _CHART_POINTS)
    standing = (each for each in board.alerts.values() if not each.is_over)
    alert = max(standing, key=lambda each: each.life.number, default=None)
    return {
        "league": state.league,
        "game": state.game,
        "mode": state.mode,
        "status": state.status,
        "teams": captions.teams(state),
        "home_score": state.home_score,
        "away_score": state.away_score,
        **captions.of_state(state),
        "percents": captions.percents(chances),
        "tension": captions.tension(state, chances),
        "simulated": getattr(state, "simulated", False),
        "ball_trained_on": msgspec.json.decode(kept.json).get("ball_trained_on"),
        "chart": [history[(at + 1) * len(history) // points - 1] for at in range(points)],
        "alert": alert and msgspec.Raw(alert.kept.for_pages()),
    }
