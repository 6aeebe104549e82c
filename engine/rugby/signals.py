"""A match's steps as entries of the timeline. Match momentum and DVOA are filled in there."""

from collections.abc import Iterator, Sequence
from functools import partial

from engine.any_sport import DECIDED_CHANCE, Moment, scoreline_fields, settled_chances
from engine.rugby.form import tally_after
from engine.rugby.rules import HALVES
from engine.rugby.scoring import Outlook, ScoredMatchStep, score_match_steps
from engine.rugby.set_signals import set_signals
from engine.rugby.state import MatchSetup, MatchState, MatchStep
from engine.rugby.updates import (
    RugbyExTrySet,
    RugbyForm,
    RugbyPhase,
    RugbyScoreline,
    RugbySideForm,
    RugbyState,
    RugbyWinProbability,
)
from engine.timeline import Entry
from engine.updates import SIGNALS, Chances, Update
from models.bundle import Models
from models.rounding import rounded
from models.rugby.model import MOST_MARGIN_LISTED, TrainedOn


def rugby_entries(steps: Sequence[tuple[MatchStep, MatchSetup]], models: Models) -> Iterator[Entry]:
    trained_on = models.rugby.settings.tackles_trained_on
    for scored in score_match_steps(steps, models):
        step, signals = scored.step, match_signals(scored, models)
        home_points_added = 0.0
        if isinstance(added := signals.get(RugbyExTrySet.signal), RugbyExTrySet):
            home_points_added = added.points_added * (1 if added.points_added_by == "home" else -1)
        yield Entry(
            step.play.id if step.play else None,
            step.standing,
            signals,
            step.after.elapsed_s,
            home_points_added,
            tally_after=partial(tally_after, step, scored.averages, trained_on),
            step=step,
        )


def match_signals(scored: ScoredMatchStep, models: Models) -> dict[str, Update]:
    step, at, rated = scored.step, _moment(scored), scored.ratings
    in_sample = scored.setup.season in models.rugby.card.seasons and not step.after.simulated
    state, outlook = (
        (step.before, scored.before) if _awaits_review(scored) else (step.after, scored.after)
    )
    ball_trained_on = models.rugby.settings.tackles_trained_on if outlook.ball else None
    before, after = _chances(step.before, scored.before), _chances(state, outlook)
    signals: list[Update] = [
        _state(scored, at, models.id, in_sample),
        RugbyWinProbability(
            **at,
            home=after.home,
            away=after.away,
            tie=after.tie,
            before=before,
            added=rounded(after.home - before.home, 4),
            prior=scored.prior,
            in_sample=in_sample,
            ball_trained_on=ball_trained_on,
        ),
        _scoreline(state, outlook, at, ball_trained_on),
        RugbyForm(
            **at,
            home=RugbySideForm(*rated.home) if rated else RugbySideForm(),
            away=RugbySideForm(*rated.away) if rated else RugbySideForm(),
            rated_margin=rated.home_margin if rated else None,
            rated_through=rated.through if rated else None,
        ),
    ]
    if step.after.tracked:
        signals += set_signals(scored, at, models.rugby)
    by_name = {signal.signal: signal for signal in signals}
    return {name: by_name[name] for name in SIGNALS if name in by_name}


def _awaits_review(scored: ScoredMatchStep) -> bool:
    """A play that would decide the match does not count until the officials have ruled on it."""
    step, forecast = scored.step, scored.after.match
    if "under_review" not in step.flags or forecast is None:
        return False
    wins = scored.setup.rules.is_golden_point(step.after.period) and step.after.lead("home") != 0
    return wins or max(forecast.home, forecast.away) > DECIDED_CHANCE


def _moment(scored: ScoredMatchStep) -> Moment:
    step, state = scored.step, scored.step.after
    if step.play:
        return Moment(play=step.play.id, period=step.play.period, clock_s=step.play.clock_s)
    if step.standing == "final" and state.period <= HALVES:
        return Moment(play=None, period=HALVES, clock_s=0.0)
    if "no_plays" in step.flags and step.standing != "scheduled":
        return Moment(play=None, period=None, clock_s=None)
    timed = scored.setup.rules.has_clock(state.period)
    return Moment(play=None, period=state.period, clock_s=float(state.clock_s) if timed else None)


def _state(scored: ScoredMatchStep, at: Moment, models_id: str, in_sample: bool) -> RugbyState:
    step, state, play, info = scored.step, scored.step.after, scored.step.play, scored.setup.info
    held, ball = state.set if state.tracked else None, state.ball
    placed = ball if ball and not ball.restart else None
    return RugbyState(
        **at,
        status=step.standing,
        **{
            name: getattr(info, name, None)
            for side in ("home", "away")
            for name in (f"{side}_team", f"{side}_name", f"{side}_color")
        },  # type: ignore[arg-type]
        home_score=state.home_score,
        away_score=state.away_score,
        golden_point=scored.setup.rules.is_golden_point(state.period),
        phase=_phase(state),
        possession=held.team if held and ball else state.converting,
        set=held.number if held else None,
        tackle=ball.tackle if ball and not (ball.restart and ball.kick) else None,
        back_to_back=held.back_to_back if held and ball else None,
        x=placed.x if placed else None,
        y=placed.y if placed else None,
        home_players_off=state.players_off("home"),
        away_players_off=state.players_off("away"),
        home_penalties=state.home_penalties,
        away_penalties=state.away_penalties,
        order=play.order if play else None,
        kind=play.kind if play else None,
        team=play.team if play else None,
        metres=step.metres,
        text=play.text if play else None,
        flags=step.flags,
        spread=scored.setup.spread if scored.prior == "spread" else None,
        simulated=state.simulated,
        models=models_id,
        in_sample=in_sample,
    )


def _phase(state: MatchState) -> RugbyPhase | None:
    if state.over or state.converting:
        return "over" if state.over else "conversion"
    if state.ball:
        return "kick" if state.ball.kick else "set"
    return "restart" if state.tracked or state.period_over else None


def _chances(state: MatchState, outlook: Outlook) -> Chances:
    if outlook.match:
        return Chances(outlook.match.home, outlook.match.away, outlook.match.tie)
    return settled_chances(state.lead("home"))


def _scoreline(
    state: MatchState, outlook: Outlook, at: Moment, ball_trained_on: TrainedOn | None
) -> RugbyScoreline:
    lead, forecast = state.lead("home"), outlook.match
    line = scoreline_fields(state.home_score, state.away_score, forecast)
    if forecast:
        home_by, away_by = forecast.home_by, forecast.away_by
    else:
        home_by, away_by = (
            [float(margin > less) for less in range(MOST_MARGIN_LISTED)] for margin in (lead, -lead)
        )
    return RugbyScoreline(
        **at,
        **line,
        home_by=home_by,
        away_by=away_by,
        # A favourite that has yet to lead has not finished anything.
        effectively_over=forecast is None
        or min(line["q10"], lead) > 0
        or max(line["q90"], lead) < 0,
        ball_trained_on=ball_trained_on,
    )
