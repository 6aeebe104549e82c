"""Runs Rugby-Bot once over all the steps of a batch."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from engine.priors import rated_prior
from engine.rugby.scenes import contest_of
from engine.rugby.state import MatchSetup, MatchState, MatchStep
from models.bundle import Models
from models.ratings.dated import Prior
from models.rugby.model import MatchForecast, RugbyModel, TackleForecast
from models.rugby.scenes import CHOICES, LAST_TACKLE, Contest, TackleScene

_FINISH_S = 300


class Outlook(NamedTuple):
    """`match` is None once the match is over, and `ball` unless a set is under way."""

    match: MatchForecast | None
    ball: TackleForecast | None


class ScoredMatchStep(NamedTuple):
    step: MatchStep
    setup: MatchSetup
    ratings: Prior | None
    prior: Literal["spread", "ratings", "none"]
    before: Outlook
    after: Outlook
    # At a play-the-ball: exTrySet with an average attack, and against an average defence.
    averages: tuple[float, float] | None
    # On the last tackle: the chance of each of `CHOICES`, and the forecasts if it is made.
    options: list[tuple[float, TackleForecast, MatchForecast | None]]


class _Asked(NamedTuple):
    before: Contest | None
    after: Contest | None
    averages: tuple[TackleScene, ...]
    options: tuple[TackleScene, ...]

    def finish(self, option: TackleScene) -> Contest | None:
        """The match if that choice is made, once the result matters more than points."""
        is_late = option.is_within(_FINISH_S)
        return self.after._replace(ball=option) if self.after and is_late else None


def score_match_steps(
    steps: Sequence[tuple[MatchStep, MatchSetup]], models: Models
) -> Iterator[ScoredMatchStep]:
    model = models.rugby
    priors = {setup: _prior(setup, models) for setup in {setup for _, setup in steps}}
    asked = [_asked(step, setup, priors[setup][2], model) for step, setup in steps]
    contests = [contest for each in asked for contest in (each.before, each.after) if contest]
    balls = [contest.ball for contest in contests if contest.ball]
    others = [scene for each in asked for scene in each.averages + each.options]
    contests += filter(None, (each.finish(scene) for each in asked for scene in each.options))
    matches, tackles = model.forecasts(contests, balls + others)
    choices = model.choices(each.options[0] for each in asked if each.options)

    def outlook(contest: Contest | None) -> Outlook:
        if contest is None:
            return Outlook(None, None)
        return Outlook(matches[contest], tackles[contest.ball] if contest.ball else None)

    for (step, setup), each in zip(steps, asked, strict=True):
        before, after, averages, options = each
        usual = [tackles[scene].try_in_set for scene in averages]
        chances = choices[options[0]] if options else []
        yield ScoredMatchStep(
            step,
            setup,
            *priors[setup][:2],
            outlook(before),
            outlook(after),
            (usual[0], usual[1]) if usual else None,
            [
                (chance, tackles[scene], outlook(each.finish(scene)).match)
                for chance, scene in zip(chances, options, strict=True)
            ],
        )


def _prior(
    setup: MatchSetup, models: Models
) -> tuple[Prior | None, Literal["spread", "ratings", "none"], float | None]:
    ratings = rated_prior(setup.league, setup.info, models)
    if setup.spread is not None and not models.ignores_lines:
        return ratings, "spread", setup.spread
    return (ratings, "ratings", ratings.home_margin) if ratings else (None, "none", None)


def _asked(step: MatchStep, setup: MatchSetup, prior: float | None, model: RugbyModel) -> _Asked:
    def contest(state: MatchState) -> Contest | None:
        return None if state.over else contest_of(state, setup, prior)

    after, ball = contest(step.after), step.after.ball
    averages: tuple[TackleScene, ...] = ()
    options: tuple[TackleScene, ...] = ()
    if after and (scene := after.ball) and ball and not (ball.restart or ball.kick):
        if step.play and step.play.kind == "tackle":
            averages = model.with_average_sides(scene)
        if scene.tackle == LAST_TACKLE:
            options = tuple(scene._replace(choice=choice) for choice in CHOICES)
    return _Asked(contest(step.before), after, averages, options)
