"""Simulated training rows for the football network, where real games have few or none."""

import numpy as np

from models.football import NEXT_SCORES
from models.position import KICKOFF, TOSS, TRY, Position
from training.football_examples import SIMULATED, Labelled
from training.simulation.observed import Move
from training.simulation.simulator import Rows, Simulator

_MOST_MOVES = 2000
_WARM_UP_MOVES = 6


def simulated_examples(simulator: Simulator, starts: Rows, warm_up: bool) -> Labelled:
    """With `warm_up` each first moves on a little, so that tries and tosses are among them."""
    for moves in range(_WARM_UP_MOVES * warm_up):
        due = np.arange(len(starts)) % (_WARM_UP_MOVES + 1) > moves
        moved = simulator.advance(starts[due])
        starts[due] = np.where(moved.over[:, None], starts[due], moved.rows)
    first, rows = Position(*starts.T), starts.copy()
    count, live = len(rows), np.arange(len(rows))
    points, next_score = np.zeros(count), np.full(count, NEXT_SCORES.index("none"))
    awaits_score, on_drive = np.ones(count, bool), first.stage <= KICKOFF
    on_play = on_drive.copy()
    for _ in range(_MOST_MOVES):
        before, moved = Position(*rows[live].T), simulator.advance(rows[live])
        after, ours = Position(*moved.rows.T), first.at_home[live]
        scored = (after.lead * after.at_home - before.lead * before.at_home) * ours
        points[live] += np.abs(scored)
        counts = awaits_score[live] & (scored != 0) & (before.stage != TRY)
        kinds = _kind_of_score(scored, on_drive[live], on_play[live])
        next_score[live[counts]] = kinds[counts]
        same_half = (after.period + 1) // 2 == (before.period + 1) // 2
        awaits_score[live] &= ~counts & same_half
        keeps = (after.at_home == ours) & (after.stage != TOSS) & (after.stage <= before.stage)
        on_drive[live] &= keeps & ~np.isin(moved.move, (Move.PUNT, Move.TURNOVER))
        on_play[live] &= moved.move >= Move.NO_TIMEOUT
        rows[live], live = moved.rows, live[~moved.over]
        if not len(live):
            break
    last = Position(*rows.T)
    change = last.lead * last.at_home * first.at_home - first.lead
    labels = np.stack([change, points, np.full(count, SIMULATED), next_score], axis=1)
    return Labelled([Position(*row) for row in starts.tolist()], labels.astype(np.int32))


def _kind_of_score(scored: Rows, on_drive: Rows, on_play: Rows) -> Rows:
    cases = {
        "touchdown_on_play": (scored == 6) & on_drive & on_play,
        "touchdown_on_drive": (scored == 6) & on_drive,
        "touchdown_later": scored == 6,
        "field_goal": scored == 3,
        "safety": scored == 2,
        "touchdown_against": scored == -6,
        "field_goal_against": scored == -3,
        "safety_against": scored == -2,
    }
    return np.select(list(cases.values()), [NEXT_SCORES.index(name) for name in cases])
