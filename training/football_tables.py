"""The small tables that ship beside the football network."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from engine.state import scoring
from models.play_time import WINDOWS, urgency_window
from models.position import Pace
from training.finished_games import FinishedGame
from training.simulation.observed import has_real_clocks, has_running_clock

_LONGEST_GAP_S = 60
_RECENT_SEASONS = 5
_LONGEST_RUN_DISTANCE = 6


def fit_play_time_s(games: Sequence[FinishedGame]) -> NDArray[np.float64]:
    """Mean seconds from snap to snap, by pace and urgency."""
    seconds, counts = np.zeros((2, len(Pace), WINDOWS))
    for game in filter(has_running_clock, games):
        snaps = [step for step in game.steps if step.play and step.play.before]
        for step, following in pairwise(snaps):
            state, attacker = step.after, step.after.ball.attacker
            gap_s = state.clock_s - following.before.clock_s
            timed = state.period == following.before.period and has_real_clocks(step, following)
            if timed and 0 <= gap_s <= _LONGEST_GAP_S:
                defence = state.away_timeouts if attacker == "home" else state.home_timeouts
                window = urgency_window(state.period, state.clock_s, state.lead(attacker), defence)
                seconds[state.pace, window] += gap_s
                counts[state.pace, window] += 1
    # A cell with few plays leans on its pace's overall mean.
    overall = seconds.sum(axis=1, keepdims=True) / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    means: NDArray[np.float64] = (seconds + overall) / (counts + 1)
    return means.round(1)


def fit_try_points(games: Sequence[FinishedGame]) -> float:
    """Mean points from a try in the latest seasons."""
    first = max(game.season for game in games) - _RECENT_SEASONS + 1
    points = []
    for step in (step for game in games if game.season >= first for step in game.steps):
        if step.before.ball.stage == "try" and step.after.ball.stage != "try":
            scorer, scored = scoring(step.before, step.after.home_score, step.after.away_score)
            points.append(scored if scorer == step.before.ball.attacker else -scored)
    return float(np.mean(points)) if points else 1.0


def fit_run_weight(games: Sequence[FinishedGame]) -> NDArray[np.float64]:
    """By distance less one, the skew-t's share in a fourth down's gain.

    The network and the skew-t are two opinions on a run, so each has half of the share of runs.
    """
    runs, snaps = np.zeros((2, _LONGEST_RUN_DISTANCE))
    for step in (step for game in games for step in game.steps):
        ball = step.before.ball
        if ball.down == 4 and step.play and step.play.kind in ("run", "pass"):
            index = min(ball.distance, _LONGEST_RUN_DISTANCE) - 1
            runs[index] += step.play.kind == "run"
            snaps[index] += 1
    weights: NDArray[np.float64] = np.minimum.accumulate(runs / (snaps + 1)) / 2
    return weights.round(3)
