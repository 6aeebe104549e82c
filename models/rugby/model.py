"""Serves Rugby-Bot, and reads each published figure off its distributions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeVar

import msgspec
import numpy as np

from models.artifacts import Artifact
from models.grids import LEAST_CHANCE, quantiles
from models.rugby import margins
from models.rugby.choices import choice_chances
from models.rugby.clubs import club
from models.rugby.features import Embeddings, match_rows, tackle_rows
from models.rugby.grids import CONVERSION_VALUE, MARGIN_CHANGES, METRES, NEXT_SCORE_VALUES
from models.rugby.margins import Floats
from models.rugby.scenes import HORIZON_S, Contest, MatchScene, TackleScene
from models.runtime import open_network

TrainedOn = Literal["real", "simulated"]
Scene = TypeVar("Scene")
Answer = TypeVar("Answer")

MATCH_FILE, TACKLE_FILE, TABLES_FILE = "rugby_match.onnx", "rugby_tackle.onnx", "rugby.npz"
FORMAT = 1
MOST_MARGIN_LISTED = 50
# Home fails to win by n if the margin is at most n - 1, and away does so if it is at most -n.
_LISTED = np.r_[:MOST_MARGIN_LISTED, -1 : -MOST_MARGIN_LISTED - 1 : -1]
_ROWS_PER_CALL = 256
# From a score to the kickoff's first play.
_RESTART_S = 45


class Settings(msgspec.Struct):
    """The part of the card's `settings` that serving needs."""

    match: Embeddings
    tackle: Embeddings
    tackles_trained_on: TrainedOn
    choices_trained_on: TrainedOn


class TackleForecast(NamedTuple):
    """For the side with the ball. Metres are those of a carry that is not lost."""

    try_on_play: float
    try_in_set: float
    expected_points: float
    metres_mean: float
    metres_quantiles: list[int]
    metres_cdf: Floats
    # Over `NEXT_SCORES`.
    next_scores: Floats


class MatchForecast(NamedTuple):
    home: float
    away: float
    tie: float
    margin_mean: float
    margin_quantiles: list[int]
    points_to_come: float
    # Item n - 1 is the chance of winning by n or more.
    home_by: list[float]
    away_by: list[float]


class RugbyModel:
    NAME = "rugby"

    def __init__(self, artifact: Artifact) -> None:
        self.card = artifact.card
        self.settings = msgspec.convert(artifact.card.settings, Settings)
        self.tables = artifact.arrays(TABLES_FILE)
        self._match_network = open_network(artifact.files[MATCH_FILE])
        self._tackle_network = open_network(artifact.files[TACKLE_FILE])

    def knows(self, team: str | None) -> bool:
        """False for a team that the per-tackle outputs take for the league's average."""
        return team is not None and club(team) in self.settings.tackle.teams

    def with_average_sides(self, scene: TackleScene) -> tuple[TackleScene, TackleScene]:
        """With an average attack, and against an average defence. DVOA is measured from these."""
        return (
            scene._replace(team=None) if self.knows(scene.team) else scene,
            scene._replace(opponent=None) if self.knows(scene.opponent) else scene,
        )

    def set_baseline(self, tackle: int, start_x: float) -> float:
        """Mean exTrySet at this tackle, among sets whose first play-the-ball was at `start_x`."""
        mean: float = self.tables["set_baseline"].item(tackle, round(start_x))
        return mean

    def tackles(self, scenes: Iterable[TackleScene]) -> dict[TackleScene, TackleForecast]:
        return _answers(scenes, self._tackle_forecasts)

    def choices(self, scenes: Iterable[TackleScene]) -> dict[TackleScene, list[float]]:
        weights = self.tables["choice_weights"]
        return _answers(scenes, lambda some: choice_chances(some, weights).tolist())

    def forecasts(
        self, contests: Sequence[Contest], scenes: Iterable[TackleScene] = ()
    ) -> tuple[dict[Contest, MatchForecast], dict[TackleScene, TackleForecast]]:
        """Both at once, because a call of a network costs far more than a row of it."""
        tackles = self.tackles([*scenes, *filter(None, (c.next_score_scene for c in contests))])
        return _answers(contests, lambda some: self._match_forecasts(some, tackles)), tackles

    def _tackle_forecasts(self, scenes: Sequence[TackleScene]) -> Iterable[TackleForecast]:
        rows = tackle_rows(scenes, self.settings.tackle)
        outputs = self._tackle_network.run(["next_score", "metres"], {"rows": rows})
        next_scores, metres = (each.astype(np.float64) for each in outputs)
        cdf = metres.cumsum(axis=1)
        in_set = next_scores[:, :2].cumsum(axis=1).clip(LEAST_CHANCE, 1 - LEAST_CHANCE).round(4)
        return map(
            TackleForecast,
            in_set[:, 0].tolist(),
            in_set[:, 1].tolist(),
            (next_scores * NEXT_SCORE_VALUES).sum(axis=1).tolist(),
            (metres * METRES).sum(axis=1).tolist(),
            quantiles(cdf, METRES).tolist(),
            cdf,
            next_scores,
        )

    def _played_out(self, contests: Sequence[Contest], skipped_s: Floats) -> tuple[Floats, Floats]:
        """The margin's change and the points to come, with that much of the period gone by."""
        gone = list(zip(contests, skipped_s.tolist(), strict=True))
        scenes: list[MatchScene] = [
            each.match._replace(clock_s=max(each.match.clock_s - gone_s, 0))
            for each, gone_s in gone
        ]
        # Few matches are on neutral ground, too few to teach that it favours neither side.
        neutral = [at for at, scene in enumerate(scenes) if not scene.venue]
        rows = match_rows(scenes + [scenes[at].mirrored() for at in neutral], self.settings.match)
        both, points = self._match_network.run(["margin_change", "points"], {"rows": rows})
        changes, points = both[: len(scenes)], points[: len(scenes)]
        if neutral:
            changes[neutral] = (changes[neutral] + both[len(scenes) :, ::-1]) / 2
        ended = np.array([[each.sudden_death or each.ends_within(gone_s)] for each, gone_s in gone])
        changes = np.where(ended, MARGIN_CHANGES == 0, changes.astype(np.float64))
        return changes, np.where(ended, 0.0, points.astype(np.float64))[:, 0]

    def margin_changes(
        self, contests: Sequence[Contest], tackles: Mapping[TackleScene, TackleForecast]
    ) -> tuple[Floats, Floats]:
        """The distribution over `MARGIN_CHANGES`, and the points that both sides have to come."""
        horizon_s = np.array([min(c.ball.clock_s, HORIZON_S) if c.ball else 0.0 for c in contests])
        at = [index for index, each in enumerate(contests) if each.ball]
        with_ball, count = [contests[index] for index in at], len(contests)
        # One call serves both cases: nobody scores within the horizon, or somebody does.
        skipped_s = np.concatenate([horizon_s, horizon_s[at] / 2 + _RESTART_S])
        changes, points = self._played_out([*contests, *with_ball], skipped_s)
        if at:
            scenes = filter(None, (each.next_score_scene for each in with_ball))
            changes[at], points[at] = margins.from_the_ball(
                with_ball,
                np.array([tackles[scene].next_scores for scene in scenes]),
                (changes[at], points[at]),
                (changes[count:], points[count:]),
            )
        changes, points = changes[:count], points[:count]
        kicker = np.array([each.match.converting for each in contests])
        golden_s = np.array([each.golden_point_s for each in contests], np.float64)
        golden_s = (golden_s - horizon_s * [each.sudden_death for each in contests]).clip(min=0)
        # A last play is always left, so a draw is never certain while there is golden point.
        golden_s += [_RESTART_S / 3 * each.sudden_death for each in contests]
        changes, golden_points = margins.with_golden_point(
            margins.with_conversion(changes, kicker), contests, golden_s, self.tables
        )
        return changes, points + np.abs(kicker) * CONVERSION_VALUE + golden_points

    def _match_forecasts(
        self, contests: Sequence[Contest], tackles: Mapping[TackleScene, TackleForecast]
    ) -> Iterable[MatchForecast]:
        changes, points = self.margin_changes(contests, tackles)
        cdf = changes.cumsum(axis=1)
        cdf /= cdf[:, -1:]
        lead = np.array([[each.match.lead] for each in contests])

        index = np.minimum(np.maximum(_LISTED - lead - MARGIN_CHANGES[0], 0), cdf.shape[1] - 1)
        at_most = cdf[np.arange(len(cdf))[:, None], index]
        home_by, away_by = 1 - at_most[:, :MOST_MARGIN_LISTED], at_most[:, MOST_MARGIN_LISTED:]
        least_tie = np.array([LEAST_CHANCE * np.isfinite(c.golden_point_s) for c in contests])
        most = (1 - LEAST_CHANCE - least_tie)[:, None]
        home_by, away_by = (by.clip(LEAST_CHANCE, most).round(4) for by in (home_by, away_by))
        # Rounding must leave three chances that add to 1, with a draw only where there can be one.
        tie = (1 - home_by[:, 0] - away_by[:, 0]).clip(min=least_tie) * (least_tie > 0)
        home_leads = home_by[:, 0] >= away_by[:, 0]
        for by, other, leads in ((home_by, away_by, home_leads), (away_by, home_by, ~home_leads)):
            by[:, 0] = np.where(leads, 1 - tie - other[:, 0], by[:, 0]).round(4)
            np.minimum(by, by[:, :1], out=by)
        return map(
            MatchForecast,
            home_by[:, 0].tolist(),
            away_by[:, 0].tolist(),
            tie.round(4).tolist(),
            (lead[:, 0] + (changes * MARGIN_CHANGES).sum(axis=1)).tolist(),
            (lead + quantiles(cdf, MARGIN_CHANGES)).tolist(),
            points.tolist(),
            home_by.tolist(),
            away_by.tolist(),
        )


def _answers(
    scenes: Iterable[Scene], ask: Callable[[Sequence[Scene]], Iterable[Answer]]
) -> dict[Scene, Answer]:
    """Each scene is asked about once: a play's `before` is the last one's `after`."""
    distinct = list(dict.fromkeys(scenes))
    answers: dict[Scene, Answer] = {}
    for start in range(0, len(distinct), _ROWS_PER_CALL):
        some = distinct[start : start + _ROWS_PER_CALL]
        answers.update(zip(some, ask(some), strict=True))
    return answers
