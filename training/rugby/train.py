"""Builds the rugby artifact from matches with score flows, with tackles, or both."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from engine.events import GameInfo
from engine.priors import rated_prior
from engine.rugby.rules import HALVES
from models.artifacts import SHIPPED, Artifact, Card, load_artifact, pack_arrays
from models.bundle import Models
from models.errors import UserError
from models.rugby.clubs import club
from models.rugby.features import SEASON_SLOTS, TEAM_SLOTS, WIDTH, Embeddings
from models.rugby.model import MATCH_FILE, TABLES_FILE, TACKLE_FILE, RugbyModel, Settings, TrainedOn
from replay.rugby.simulated_match import SimulatedMatch, Start
from training.export import export_onnx
from training.mdn import Weights
from training.rugby import tables
from training.rugby.calibration import SEASON
from training.rugby.examples import MatchExample, TackleExample, match_examples, tackle_examples
from training.rugby.fit import (
    TACKLE_BATCH_ROWS,
    Table,
    fit_weights,
    match_table,
    shrunk,
    tackle_table,
)
from training.rugby.matches import Match, as_match
from training.rugby.network import match_outputs, tackle_outputs
from training.stored_weights import packed_weights, unpacked_weights

WEIGHTS_FILE = "rugby_weights.npz"
FEWEST_SCORE_FLOWS = 100
_STEPS, _FEWEST_STEPS = 4000, 30
_SIMULATED_MATCHES, _FINISHES_PER_MATCH = 1200, 3
_FINISH_S, _FINISH_LEADS = 420, (0, 0, 0, 0, 1, 2, 4, 6, 8)
# Over a club's own tackles. More would learn a few matches by heart.
_PASSES = 12
# Of fewer matches than this, none can be spared to test an embedding, so none is trusted.
_FEWEST_TO_HOLD_OUT = 20
# In the result's log loss. One season cannot tell a smaller gain from luck.
_LEAST_GAIN = 0.01

Progress = Callable[[float], None]


class _View(NamedTuple):
    """The matches behind one kind of scene, and each one's examples."""

    matches: Sequence[Match]
    examples: Mapping[str, Sequence[Any]]
    table_of: Callable[[Sequence[Any], Embeddings], Table]

    def table(self, known: Embeddings) -> Table:
        return self.table_of([e for match in self.matches for e in self.examples[match.id]], known)

    def embeddings(self) -> Embeddings:
        infos = [match.setup.info for match in self.matches if match.setup.info]
        teams = Counter(club(team) for info in infos for team in (info.home_team, info.away_team))
        seasons = sorted({info.season for info in infos})[-SEASON_SLOTS:]
        return Embeddings(sorted(team for team, _ in teams.most_common(TEAM_SLOTS)), seasons)

    def split(self) -> tuple["_View", "_View"]:
        """Holds out the latest season, or of a single season its last fifth."""
        latest = max(match.season for match in self.matches)
        ordered = sorted(self.matches, key=lambda match: match.season)
        cut = sum(match.season < latest for match in ordered) or len(ordered) * 4 // 5
        return self._replace(matches=ordered[:cut]), self._replace(matches=ordered[cut:])


def train_rugby(
    matches: Sequence[Match],
    models: Models,
    seed: int = 0,
    effort: float = 1.0,
    advance: Progress = lambda share: None,
) -> Artifact:
    """`models` gives the ratings. What the matches lack is simulated, or kept as shipped."""
    own = [match for match in matches if match.has_tackles]
    flows = [match for match in matches if not (match.has_tackles or match.simulated)]
    if len(flows) < FEWEST_SCORE_FLOWS and (flows or not own):
        raise UserError(
            f"win probability needs at least {FEWEST_SCORE_FLOWS} finished matches from Champion "
            f"Data or nrl.com, and there are {len(flows)}. Give more, or only files with tackles."
        )
    if flows:
        artifact = _from_scratch(
            flows, models, seed, effort, lambda x: advance(x * (0.7 if own else 1))
        )
    else:
        artifact = load_artifact(SHIPPED, RugbyModel.NAME)
    if own:
        artifact = _with_own_tackles(
            artifact, own, seed, lambda x: advance(x * (0.3 if flows else 1))
        )
    return artifact


def _from_scratch(
    flows: Sequence[Match], models: Models, seed: int, effort: float, advance: Progress
) -> Artifact:
    """One fit of every output: the result on real matches, and the tackles on simulated ones."""
    examples: dict[str, list[MatchExample]] = {}
    for match in flows:
        prior = rated_prior("nrl", match.setup.info, models)
        examples[match.id] = list(match_examples(match, prior.home_margin if prior else None))
    view, anonymous = _View(flows, examples, match_table), Embeddings()
    simulated = _simulated(max(round(_SIMULATED_MATCHES * effort), 20), seed)
    plays = [example for match in simulated for example in tackle_examples(match)]
    tackles, steps = tackle_table(plays, anonymous), max(round(_STEPS * effort), _FEWEST_STEPS)
    trial_steps = max(steps // 2, _FEWEST_STEPS)
    fit = partial(fit_weights, seed=seed, on_step=lambda: advance(1 / (steps + 2 * trial_steps)))
    earlier, later = view.split()

    def trial(seen: Embeddings) -> tuple[Embeddings, float]:
        weights = fit(earlier.table(seen), None, trial_steps)
        return shrunk(weights, seen, later.table(seen), of_matches=True)

    # Embeddings can learn results by heart, which shrinking them afterwards does not undo.
    (trusted, loss_with), (_, loss_without) = trial(earlier.embeddings()), trial(anonymous)
    helps = trusted.team_weight and loss_with < loss_without - _LEAST_GAIN
    known = view.embeddings() if helps else anonymous
    weights = fit(view.table(known), tackles, steps)
    if known.teams:
        known = replace(trusted, teams=known.teams, seasons=known.seasons)

    settings = Settings(known, anonymous, "simulated", "simulated")
    card = Card(
        name=RugbyModel.NAME,
        trained_on=f"{len(flows):,} score flows for the result; simulated sets for the tackles",
        seasons=sorted({match.season for match in flows}),
        rebuild="gainline train nrl --data DIR" + f" --effort {effort:g}" * (effort != 1),
        settings={"seed": seed, "steps": steps, **msgspec.to_builtins(settings)}
        | {"held_out_loss": {"teams": round(loss_with, 4), "no_teams": round(loss_without, 4)}},
    )
    files = {MATCH_FILE: _exported(match_outputs, weights, "margin_change", "points")}
    fitted = tables.fit_golden_point(flows) | {"choice_weights": tables.fit_choices(plays)}
    return _with_tackle_network(Artifact(card, files), weights, fitted, simulated, None)


def _with_own_tackles(
    parent: Artifact, matches: Sequence[Match], seed: int, advance: Progress
) -> Artifact:
    """Moves the per-tackle outputs from the parent's to these matches. The result's stay."""
    examples = {match.id: list(tackle_examples(match)) for match in matches}
    plays = [example for each in examples.values() for example in each]
    view = _View(matches, examples, tackle_table)
    start = unpacked_weights(parent, WEIGHTS_FILE)["rugby"]
    for name in ("team", "opponent"):
        # These slots meant other teams to the parent.
        start[name]["w"] = 0 * start[name]["w"]
    steps = min(max(_PASSES * len(plays) // TACKLE_BATCH_ROWS, _FEWEST_STEPS), _STEPS)
    chosen = tables.tells_choices(plays)
    lent = [] if chosen else _simulated_choices(len(matches), seed)

    def fit(some: _View, known: Embeddings) -> Weights:
        table = some.table(known)
        if lent:
            table = table.joined(tackle_table(lent, Embeddings(), only_chosen=True))
        return fit_weights(None, table, steps, seed, start, lambda: advance(0.5 / steps))

    known = trusted = Embeddings()
    if len(matches) >= _FEWEST_TO_HOLD_OUT:
        earlier, later = view.split()
        seen, known = earlier.embeddings(), view.embeddings()
        trusted, _ = shrunk(fit(earlier, seen), seen, later.table(seen), of_matches=False)
    weights = fit(view, known)

    source: TrainedOn = "simulated" if any(match.simulated for match in matches) else "real"
    settings = Settings(
        msgspec.convert(parent.card.settings, Settings).match,
        replace(trusted, teams=known.teams, seasons=known.seasons),
        source,
        source if chosen else "simulated",
    )
    card = replace(
        parent.card,
        trained_on=f"{parent.card.trained_on.split(';')[0]}; {len(plays):,} {source} tackles "
        f"of {len(matches):,} match{'es' * (len(matches) > 1)}, from a start on simulated sets",
        rebuild="gainline train nrl FILE...",
        settings=parent.card.settings | msgspec.to_builtins(settings),
        scores={},
    )
    kept = parent.arrays(TABLES_FILE)
    fitted = kept | ({"choice_weights": tables.fit_choices(plays)} if chosen else {})
    return _with_tackle_network(Artifact(card, parent.files), weights, fitted, matches, kept)


def _with_tackle_network(
    artifact: Artifact,
    weights: Weights,
    fitted: dict[str, Any],
    matches: Sequence[Match],
    parent_tables: Mapping[str, Any] | None,
) -> Artifact:
    files = {
        **artifact.files,
        TACKLE_FILE: _exported(tackle_outputs, weights, "next_score", "metres"),
        WEIGHTS_FILE: packed_weights(rugby=weights),
        TABLES_FILE: pack_arrays(**fitted),
    }
    # The baseline averages the network's own forecasts, so it is fitted last.
    model = RugbyModel(Artifact(artifact.card, files))
    fitted = fitted | {"set_baseline": tables.fit_set_baseline(matches, model, parent_tables)}
    return Artifact(artifact.card, files | {TABLES_FILE: pack_arrays(**fitted)})


def _exported(outputs: Callable[..., dict[str, Any]], weights: Weights, *names: str) -> bytes:
    def chosen(xp: Any, rows: Any) -> dict[str, Any]:
        return {name: value for name, value in outputs(xp, weights, rows).items() if name in names}

    return export_onnx(chosen, WIDTH)


def _simulated(count: int, seed: int) -> list[Match]:
    """Whole matches, and then close finishes, which whole matches hold too few of."""
    info, random = (
        GameInfo(revision=0, home_team="Home", away_team="Away", season=SEASON),
        Random(seed),
    )
    finishes = (
        Start(HALVES, _FINISH_S * random.random(), 20 + random.choice(_FINISH_LEADS), 20)
        for _ in range(count * _FINISHES_PER_MATCH)
    )
    documents = (
        SimulatedMatch(f"sim-{number}", info, f"train {seed} {number}", start=start).document
        for number, start in enumerate([*[Start()] * count, *finishes])
    )
    return [match for each in documents if (match := as_match(each.key.game, each.events()))]


def _simulated_choices(matches: int, seed: int) -> list[TackleExample]:
    """For a feed that leaves kicks out, so that `decision` has something to hold it."""
    simulated = _simulated(min(max(matches, 4), _SIMULATED_MATCHES // 4), seed)
    return [example for match in simulated for example in tackle_examples(match)]
