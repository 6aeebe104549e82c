"""Which complementary features one season supports, under each penalty, by BIC and by CV."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.ratings.complementary import Rows, spline_basis
from models.ratings.pairings import Floats
from training.ratings.group_descent import GROUP_SIZE, SHAPES, Moments, Penalty, lengths, path

FOLDS = 20
PENALTIES = [Penalty(name, shape) for name, shapes in SHAPES.items() for shape in shapes]
_STEPS, _LAST_LAMBDA = 50, 0.01
# Of the repeats of cross-validation, the share that must choose a feature.
_AGREEMENT = 0.8
# A path ends once BIC is worse than its best by two idle groups, or CV error by this share.
_HOPELESS_DEGREES, _HOPELESS_SHARE = 2 * GROUP_SIZE, 0.015
# Settles the team effects, of which only differences are known, and those of a team with no row.
_RIDGE = 1e-7


class Choice(NamedTuple):
    penalty: Penalty
    rule: str
    # By feature.
    chosen: NDArray[np.bool_]
    cv_error: float | None = None


class Problem:
    """One season and response: unpenalised team and home effects, and a spline for each feature."""

    def __init__(self, rows: Rows) -> None:
        bases = [spline_basis(column) for column in rows.features.T]
        self.sizes = np.array([basis.shape[1] for basis in bases])
        padded = [np.pad(basis, ((0, 0), (0, GROUP_SIZE - basis.shape[1]))) for basis in bases]
        self._rows, self._free = rows, 2 * rows.team_count + 1
        centred = rows.response - rows.response.mean()
        self._columns = np.column_stack([rows.at_home, *padded, centred])
        self._products = rows.cross_products(self._columns)
        self.whole = _moments([self._without(np.zeros(len(centred), bool))[0]])

    def thresholds(self, penalties: Sequence[Penalty]) -> Floats:
        """From the lambda at which the first group enters, down to where noise has let most in."""
        unpenalised = np.linalg.lstsq(self.whole.gram[0], self.whole.moment[0], rcond=1e-10)[0]
        powers = np.array([shape * (name == "adaptive_lasso") for name, shape in penalties])
        weights = np.sqrt(self.sizes.clip(1))[:, None] / (
            lengths(unpenalised[None]).T.clip(1e-9) ** powers
        )
        first = (lengths(self.whole.moment).T / weights).max(axis=0) * (1 + 1e-9)
        falls = np.geomspace(1, _LAST_LAMBDA, _STEPS)[:, None, None] ** (1 + powers)
        thresholds: Floats = falls * first * weights
        return thresholds

    def by_bic(self) -> list[Choice]:
        """n log RSS + df log n chooses each penalty's shape as well as its lambda."""
        count = len(self._columns)

        def criterion(coefficients: Floats, shares: Floats) -> Floats:
            errors = self.whole.squared_error(coefficients).clip(1e-100)
            found: Floats = count * np.log(errors) + np.log(count) * (self.sizes @ shares)
            return found

        hopeless = _HOPELESS_DEGREES * np.log(count)
        walked = path(self.whole, PENALTIES, self.thresholds(PENALTIES), criterion, hopeless)
        bic, shares = walked.scores[:, 0], walked.kept_shares[:, 0]
        choices = []
        for name in SHAPES:
            own = np.where([each.name == name for each in PENALTIES], bic, np.inf)
            step, best = np.unravel_index(own.argmin(), own.shape)
            choices.append(Choice(PENALTIES[best], "bic", shares[step, :, best] > 0))
        return choices

    def by_cross_validation(self, penalties: Sequence[Penalty], repeats: int) -> list[Choice]:
        """The largest lambda within a standard error of the best. A fold holds whole games."""
        games, game = np.unique(self._rows.game, return_inverse=True)
        deals = [np.random.default_rng(seed).permutation(len(games)) for seed in range(repeats)]
        folds = [self._without(deal[game] % FOLDS == k) for deal in deals for k in range(FOLDS)]
        fitted, held = (_moments(part, rough=True) for part in zip(*folds, strict=True))
        thresholds, hopeless = self.thresholds(penalties), _HOPELESS_SHARE * held.square.mean()
        walked = path(fitted, penalties, thresholds, lambda b, _: held.squared_error(b), hopeless)
        # By step, repeat, penalty and fold.
        errors = walked.scores.reshape(-1, repeats, FOLDS, len(penalties)).swapaxes(2, 3)
        means = errors.mean(axis=3)
        best = np.take_along_axis(errors, means.argmin(axis=0)[None, ..., None], axis=0)[0]
        steps = (means <= best.mean(axis=2) + best.std(axis=2, ddof=1) / FOLDS**0.5).argmax(axis=0)
        needed = thresholds[: steps.max() + 1]
        refit = path(
            self.whole, penalties, needed, lambda b, _: self.whole.squared_error(b), np.inf
        )
        votes = (refit.kept_shares[steps, 0, :, np.arange(len(penalties))] > 0).mean(axis=0)
        return [
            Choice(penalty, "cv", votes[at] >= _AGREEMENT, float(best[:, at].mean()))
            for at, penalty in enumerate(penalties)
        ]

    def _without(self, held: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """Mean cross products of the splines and the response, net of team and home effects that
        are fitted without the held rows: on the other rows, and on those."""
        free, rows, columns = self._free, self._rows.only(held), self._columns[held]
        rest = self._products - rows.cross_products(columns)
        effects = np.linalg.solve(rest[:free, :free] + _RIDGE * np.eye(free), rest[:free, free:])
        left = columns[:, 1:] - effects[rows.units].sum(axis=1) - columns[:, :1] * effects[-1]
        fitted = rest[free:, free:] - rest[free:, :free] @ effects
        return fitted / (~held).sum(), left.T @ left / max(held.sum(), 1)


def select(rows: Rows, repeats: int) -> list[Choice]:
    problem = Problem(rows)
    choices = problem.by_bic()
    if repeats:
        choices += problem.by_cross_validation([choice.penalty for choice in choices], repeats)
    return choices


def _moments(products: Sequence[Floats], *, rough: bool = False) -> Moments:
    """A fold's fit only scores a lambda, so it can be rough, which is many times as fast."""
    stack: NDArray[Any] = np.array(products, np.float32 if rough else np.float64)
    return Moments(
        stack[:, :-1, :-1].copy(), stack[:, :-1, -1], stack[:, -1, -1], 3e-3 if rough else 1e-4
    )
