"""Fits the result network to simulated play by temporal differences, and to real results."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from models.position import KICKOFF, Position, is_settled
from training.descent import Descent, muon
from training.mdn import Array, Weights
from training.noise import blur, hide, stall_clock
from training.result_network import new_weights, result_chances
from training.simulation.simulator import Rows, Simulator
from training.simulation.starts import FIRST_RULE_FIELD, Starts

GAMES_PER_ROUND, MOVES_PER_GAME, OVERTIME_SHARE = 5000, 12, 0.22
STEPS_PER_ROUND, SIMULATED_ROWS, REAL_ROWS = 40, 896, 128
# Of a real row against a simulated one. Real results are few and noisy, but have no bias.
REAL_WEIGHT = 0.3
# Fewer real rows than this, about 4,000 games' worth, count for less, lest they be learnt by heart.
_AMPLE_REAL_ROWS = 1_400_000
# Fourth downs are few, and their worth bends where one choice gives way to another.
FOURTH_DOWN_WEIGHT = 4.0
LEARNING_RATE = 0.006
# A position's target is a mean of the values that follow it, each move counting this much less.
# A long view carries the result back through the game quickly, and a short one has far less noise,
# so the fit moves from one to the other. Near the end of a game the short view is always enough.
LONG_TRACE_DECAY, SHORT_TRACE_DECAY, _LATE_S = 0.95, 0.55, 300

_values = jax.jit(partial(result_chances, jnp))


class Results(NamedTuple):
    """Positions, and the share of a win, a tie and a loss that followed each."""

    rows: Rows
    chances: Rows


def fit_result(
    simulator: Simulator,
    starts: Starts,
    real: Results,
    rounds: int,
    seed: int,
    on_round: Callable[[], None] = lambda: None,
    start: Weights | None = None,
) -> Weights:
    rng = np.random.default_rng(seed)
    rate = LEARNING_RATE / (2 if start else 1)
    optimiser = muon(rate, rounds * STEPS_PER_ROUND, faster={3: ["logs"]})
    real_weight = REAL_WEIGHT * min(len(real.rows) / _AMPLE_REAL_ROWS, 1)
    descent = Descent(partial(_loss, real_weight), start or new_weights(rng), optimiser)
    in_overtime = round(GAMES_PER_ROUND * OVERTIME_SHARE)
    for decay in np.interp(
        range(rounds), [0.2 * rounds, 0.7 * rounds], [LONG_TRACE_DECAY, SHORT_TRACE_DECAY]
    ):
        regulation = _at_every_lead(starts.regulation(GAMES_PER_ROUND - in_overtime), rng)
        begun = [regulation, starts.overtime(in_overtime)]
        simulated = _played_on(simulator, np.concatenate(begun), descent.weights, decay)
        parts = [_drawn(simulated, SIMULATED_ROWS, rng), _drawn(real, REAL_ROWS, rng)]
        _disguise(parts[1].rows, parts[0].rows[:, :REAL_ROWS], rng)
        rows, chances = (np.concatenate(each, axis=1) for each in zip(*parts, strict=True))
        for spoil in (blur, hide, stall_clock):
            spoil(Position(*rows.T), rng)
        for batch in zip(rows, chances, strict=True):
            descent.step(*batch)
        on_round()
    return descent.weights


def results_of(lead: Array) -> Rows:
    chances: Rows = (np.sign(lead)[..., None] == np.array([1, 0, -1])).astype(np.float32)
    return chances


def _at_every_lead(rows: Rows, rng: np.random.Generator) -> Rows:
    """Early leads are nearly all 0, 3 or 7, which would leave the ones between to chance."""
    now = Position(*rows.T)
    now.lead[:] += rng.integers(-2, 3, len(rows)) * (now.period < 4)
    return rows


def _played_on(simulator: Simulator, rows: Rows, weights: Weights, early_decay: float) -> Results:
    path, playing = [rows], [np.ones(len(rows), bool)]
    for _ in range(MOVES_PER_GAME):
        rows, goes_on = rows.copy(), playing[-1].copy()
        due = np.flatnonzero(goes_on)
        # The network is not asked about tries and tosses, so they are played straight through.
        while len(due):
            moved = simulator.advance(rows[due])
            rows[due], goes_on[due] = moved.rows, ~moved.over
            due = due[~moved.over & (Position(*moved.rows.T).stage > KICKOFF)]
        path.append(rows)
        playing.append(goes_on)
    positions, live = np.stack(path), np.stack(playing)
    now = Position(*np.moveaxis(positions, 2, 0))
    forecasts = np.stack([np.asarray(_values(weights, each)) for each in (path[1], *path[1:])])
    # Settled games play on, since with their timeouts hidden they are still open questions.
    is_open = (live & ~is_settled(now))[..., None]
    values = _for_home(np.where(is_open, forecasts, results_of(now.lead)), now.at_home)
    targets, ahead = np.empty_like(values[:-1]), values[-1]
    is_late = (now.period > 4) | ((now.period == 4) & (now.clock_s <= _LATE_S))
    decay = np.where(is_late, SHORT_TRACE_DECAY, early_decay)[..., None]
    for move in reversed(range(MOVES_PER_GAME)):
        ahead = (1 - decay[move]) * values[move + 1] + decay[move] * ahead
        ahead = np.where(is_open[move], ahead, values[move])
        # `decision` looks one step past a fourth down, so its own chance is fitted to that step.
        looks_once = is_open[move] & (now.down[move] == 4)[:, None]
        targets[move] = np.where(looks_once, values[move + 1], ahead)
    return Results(positions[:-1][live[:-1]], _for_home(targets, now.at_home[:-1])[live[:-1]])


def _for_home(chances: Rows, at_home: Rows) -> Rows:
    """Doing it twice turns them back."""
    return np.where(at_home[..., None] > 0, chances, chances[..., ::-1])


def _drawn(results: Results, rows_per_step: int, rng: np.random.Generator) -> Results:
    index = rng.integers(len(results.rows), size=(STEPS_PER_ROUND, rows_per_step))
    return Results(results.rows[index], results.chances[index])


def _disguise(real: Rows, simulated: Rows, rng: np.random.Generator) -> None:
    """Rules matter little before the last quarter, so what real games teach there holds for all."""
    now = Position(*np.moveaxis(real, 2, 0))
    now.season[:] += rng.normal(0, 2, now.season.shape)
    early = (now.period < 4) & (now.stage != KICKOFF)
    real[early, FIRST_RULE_FIELD:] = simulated[early, FIRST_RULE_FIELD:]


def _loss(real_weight: float, weights: Weights, rows: Array, chances: Array) -> Array:
    surprise = -jnp.sum(chances * jnp.log(result_chances(jnp, weights, rows) + 1e-7), axis=1)
    emphasis = jnp.where(Position(*rows.T).down == 4, FOURTH_DOWN_WEIGHT, 1)
    is_real = np.arange(len(rows)) >= SIMULATED_ROWS
    return jnp.mean(surprise * jnp.where(is_real, real_weight, emphasis))
