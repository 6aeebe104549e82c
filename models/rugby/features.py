"""Rows for the network, in training and live. Both kinds of scene share one layout."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from models.rugby.clubs import club
from models.rugby.scenes import (
    CHOICES,
    FIELD_LENGTH_M,
    FIELD_WIDTH_M,
    HALF_S,
    LAST_TACKLE,
    MatchScene,
    TackleScene,
)

Rows = NDArray[np.float32]

TEAM_SLOTS, SEASON_SLOTS = 40, 24
UNKNOWN = -1
SIX_AGAIN_SINCE = 2020
_TRIES_A_SIDE = 3.7
# Play goes on after the siren until the ball is dead.
_AFTER_SIREN_S = 12
_WHOLE_PLAY_S = 20
_MOST_LEAD = 40

_POSITION = ("along", "across")
_DENSE = (
    *_POSITION,
    *("has_ball", "has_y", "off_centre", "at_line", "near_line", "extra_players"),
    *("clock", "last_play", "last_set", "last_minutes", "second_half", "extra_time"),
    *("has_lead", "score", "level_late", "goal_behind_late", "try_ahead_late"),
    *("has_prior", "venue", "converting", "after_try"),
)
_NAMES = (
    *_DENSE,
    *("team", "opponent", "season", "tackle", "back_to_back", "choice"),
    *("team_weight", "opponent_weight", "tackle_weight", "metres_to_line"),
    *("log_tries", "log_total", "six_again", "lead", "prior", "extra_player_share"),
)
COLUMN = {name: index for index, name in enumerate(_NAMES)}
POSITION, DENSE, WIDTH = slice(0, len(_POSITION)), slice(0, len(_DENSE)), len(_NAMES)


class Embeddings(Struct):
    """Who and when one view of the network has seen. All others count as the league's average."""

    teams: list[str] = []
    seasons: list[int] = []
    # From 0 to 1: how far each embedding is trusted.
    team_weight: float = 1.0
    opponent_weight: float = 1.0
    tackle_weight: float = 1.0


def match_rows(scenes: Sequence[MatchScene], known: Embeddings) -> Rows:
    seen = _columns(scenes, MatchScene._fields)
    period, clock_s, prior, converting = map(
        _numbers, (seen[name] for name in ("period", "clock_s", "prior", "converting"))
    )
    left_s = clock_s + HALF_S * (period == 1) + _AFTER_SIREN_S
    tries = _TRIES_A_SIDE * left_s / (2 * HALF_S)
    return _rows(
        seen,
        known,
        tackle=UNKNOWN,
        choice=UNKNOWN,
        six_again=_numbers(seen["season"]) >= SIX_AGAIN_SINCE,
        has_prior=~np.isnan(prior),
        venue=seen["venue"],
        converting=converting,
        after_try=np.abs(converting),
        log_tries=np.log(tries),
        log_total=np.log1p(2 * tries),
        lead=_within(seen["lead"], _MOST_LEAD),
        prior=_within(_or_zero(prior), _MOST_LEAD),
        extra_player_share=_within(_numbers(seen["extra_player_s"]) / left_s, 3),
    )


def tackle_rows(scenes: Sequence[TackleScene], known: Embeddings) -> Rows:
    seen = _columns(scenes, TackleScene._fields)
    x, y, lead, period, clock_s = map(
        _numbers, (seen[name] for name in ("x", "y", "lead", "period", "clock_s"))
    )
    # The last tackle is played out whatever the clock says, which few rows are there to teach.
    seen["clock_s"] = np.maximum(clock_s, _WHOLE_PLAY_S * np.equal(seen["tackle"], LAST_TACKLE))
    to_line, across = FIELD_LENGTH_M - x, _or_zero(y - FIELD_WIDTH_M / 2) / 15
    late = np.where(period > 2, 1, (period == 2) * np.exp(-clock_s / 400))
    return _rows(
        seen,
        known,
        along=(x - FIELD_LENGTH_M / 2) / 20,
        across=across,
        has_ball=1,
        has_y=~np.isnan(y),
        off_centre=np.abs(across),
        at_line=2 * np.exp(-to_line / 8),
        near_line=2 * np.exp(-to_line / 25),
        extra_players=_within(seen["extra_players"], 2),
        has_lead=~np.isnan(lead),
        score=np.tanh(_or_zero(lead) / 20),
        level_late=2 * late * (lead == 0),
        goal_behind_late=2 * late * ((lead == -1) | (lead == -2)),
        try_ahead_late=2 * late * (lead == 6),
        tackle=seen["tackle"],
        back_to_back=seen["back_to_back"],
        choice=[CHOICES.index(choice) if choice else UNKNOWN for choice in seen["choice"]],
        metres_to_line=np.maximum(np.rint(to_line), 1),
    )


def _columns(scenes: Sequence[Sequence[Any]], names: Sequence[str]) -> dict[str, Any]:
    return dict(zip(names, zip(*scenes, strict=True), strict=True))


def _numbers(values: Any) -> NDArray[np.float64]:
    """None becomes NaN."""
    return np.array(values, np.float64)


# numpy's own `nan_to_num` and `clip` cost several times as much on the few rows of a live play.
def _or_zero(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.where(np.isnan(values), 0.0, values)


def _within(values: Any, most: float) -> Any:
    return np.minimum(np.maximum(values, -most), most)


def _rows(seen: dict[str, Any], known: Embeddings, **columns: Any) -> Rows:
    period, clock_s = _numbers(seen["period"]), _numbers(seen["clock_s"])
    teams = {team: slot for slot, team in enumerate(known.teams)}
    seasons = {season: slot for slot, season in enumerate(known.seasons)}
    for name in ("team", "opponent"):
        columns[name] = [teams.get(club(team), UNKNOWN) if team else UNKNOWN for team in seen[name]]
    columns |= {
        "season": [seasons.get(season, UNKNOWN) for season in seen["season"]],
        "team_weight": known.team_weight,
        "opponent_weight": known.opponent_weight,
        "tackle_weight": known.tackle_weight,
        "clock": clock_s / HALF_S,
        "last_play": 2 * np.exp(-clock_s / 15),
        "last_set": 2 * np.exp(-clock_s / 60),
        "last_minutes": np.exp(-clock_s / 300),
        "second_half": period == 2,
        "extra_time": period > 2,
    }
    rows = np.zeros((len(period), WIDTH), np.float32)
    for name, values in columns.items():
        rows[:, COLUMN[name]] = values
    return rows
