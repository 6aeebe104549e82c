"""The four methods of *Rush versus Pass: Modeling the NFL* (Abbey and others, 2010)."""

from collections.abc import Callable, Sequence

import numpy as np

from models.ratings.pairings import Floats, Ints, Pairings

# The paper's perturbation, which gives each method one answer before every team is linked.
EPSILON = 0.001
_MOST_BALANCINGS = 1000
_BALANCED_WITHIN = 1e-9


def keener(games: Pairings, values: Floats) -> Floats:
    """The Perron vector of h((S_ij + 1) / (S_ij + S_ji + 2)) / games, over pairs that have met.

    h(x) = 1/2 + sign(x - 1/2) sqrt(|2x - 1|) / 2, which pays little for running up the score.
    """
    made = games.totals(values.clip(0))
    lead = (made - made.T) / (made + made.T + 2)
    reward = (games.totals(1) > 0) * (1 + np.sign(lead) * np.sqrt(np.abs(lead))) / 2
    roots, vectors = np.linalg.eig(reward / games.games_played().clip(1)[:, None] + EPSILON)
    perron: Floats = np.abs(vectors[:, roots.real.argmax()])
    return perron / float(perron.mean())


def massey(games: Pairings, values: Floats) -> Floats:
    """Least squares on r_i - r_j = the margin. The shortest solution sums to zero."""
    met, made = games.totals(1), games.totals(values)
    laplacian = np.diag(met.sum(axis=1)) - met
    ratings: Floats = np.linalg.lstsq(laplacian, (made - made.T).sum(axis=1))[0]
    return ratings


def offence_and_defence(
    games: Pairings, values: Floats, per: Ints | int = 1
) -> tuple[Floats, Floats]:
    """o_i = sum_j S_ij / d_j and d_j = sum_i S_ij / o_i, each over `per`, by Sinkhorn's method."""
    made = games.totals(values.clip(0)) + EPSILON
    defence = np.ones(games.team_count)
    for _ in range(_MOST_BALANCINGS):
        offence = made @ (1 / defence) / per
        defence, last = (1 / offence) @ made / per, defence
        if np.abs(defence / last - 1).max() < _BALANCED_WITHIN:
            break
    return offence, defence


def offense_defense(games: Pairings, values: Floats) -> Floats:
    offence, defence = offence_and_defence(games, values)
    return _about_one(offence / defence)


def votes(games: Pairings, values: Floats) -> Floats:
    """Each team votes for those that outdid it, by the margin. One never outdone votes for all."""
    deficits = games.totals((values[:, ::-1] - values).clip(0))
    deficits[~deficits.any(axis=1)] = 1
    shares: Floats = deficits / deficits.sum(axis=1, keepdims=True)
    return shares


def stationary(chains: Floats) -> Floats:
    """Of a stochastic matrix, or a stack of them, scaled to a mean of 1."""
    size = chains.shape[-1]
    balance = np.eye(size) - (1 - EPSILON) * chains.swapaxes(-1, -2)
    return np.linalg.solve(balance, np.full(size, EPSILON))


def markov(games: Pairings, values: Floats) -> Floats:
    return stationary(votes(games, values))


METHODS: dict[str, Callable[[Pairings, Floats], Floats]] = {
    "keener": keener,
    "massey": massey,
    "offense-defense": offense_defense,
    "markov": markov,
}


def rate(method: str, games: Pairings, mix: Sequence[tuple[float, Floats]]) -> dict[str, Floats]:
    """`mix` is weights that sum to 1, with their statistics. Only Markov takes more than one.

    Games say nothing of how unlinked groups compare, and the perturbation alone would rank one
    far above the rest. So each is rated apart, about the same average, as is a team with no game.
    """
    names = ("rating", "offence", "defence") if method == "offense-defense" else ("rating",)
    found = {name: np.full(games.team_count, float(method != "massey")) for name in names}
    groups = games.groups()
    of_game = groups[games.sides[:, 0]]
    for group in np.unique(of_game):
        teams, own = np.flatnonzero(groups == group), of_game == group
        linked = Pairings(len(teams), np.searchsorted(teams, games.sides[own]), games.neutral[own])
        figures = _rate_linked(method, linked, [(weight, values[own]) for weight, values in mix])
        for name, column in zip(names, figures, strict=True):
            found[name][teams] = column
    return found


def _rate_linked(method: str, games: Pairings, mix: list[tuple[float, Floats]]) -> list[Floats]:
    if method == "markov":
        return [stationary(np.sum([share * votes(games, each) for share, each in mix], axis=0))]
    [(_, values)] = mix
    if method != "offense-defense":
        return [METHODS[method](games, values)]
    # The paper's are sums, by which a team with one game has a great defence, and whoever scored
    # on it a great offence. With equal numbers of games, these means rate as its sums do.
    offence, defence = map(_about_one, offence_and_defence(games, values, games.games_played()))
    return [offence / defence, offence, defence]


def _about_one(ratios: Floats) -> Floats:
    return ratios / float(np.exp(np.log(ratios).mean()))
