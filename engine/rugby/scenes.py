"""A match's state as the network is told it, live and in training."""

from math import inf

from engine.events import Side, opponent
from engine.rugby.rules import EXTRA_PERIOD_S, HALVES, LAST_TIMED_PERIOD, elapsed_s
from engine.rugby.state import MatchSetup, MatchState
from engine.rules import LATEST_RULES_SEASON
from models.rugby.scenes import HALF_S, Contest, MatchScene, TackleScene


def tackle_scene(state: MatchState, setup: MatchSetup) -> TackleScene | None:
    """None unless a set is under way, in a feed that gives tackles."""
    if not (state.set and (ball := state.ball)):
        return None
    side, other = state.set.team, opponent(state.set.team)
    return TackleScene(
        _team(setup, side),
        _team(setup, other),
        setup.season or LATEST_RULES_SEASON,
        state.period,
        state.clock_s if setup.rules.has_clock(state.period) else EXTRA_PERIOD_S,
        state.lead(side),
        ball.x,
        ball.y,
        ball.tackle,
        state.set.back_to_back,
        state.players_off(other) - state.players_off(side),
        ball.kick,
    )


def contest_of(state: MatchState, setup: MatchSetup, prior: float | None) -> Contest:
    """`prior` is the home margin that was expected before kickoff."""
    rules, lead = setup.rules, state.lead("home")
    clock_s = state.clock_s + EXTRA_PERIOD_S * (state.period == LAST_TIMED_PERIOD - 1)
    end_s = state.elapsed_s + clock_s + HALF_S * (state.period == 1)
    match = MatchScene(
        _team(setup, "home"),
        _team(setup, "away"),
        setup.season or LATEST_RULES_SEASON,
        min(state.period, HALVES),
        clock_s,
        lead,
        0 if setup.info and setup.info.neutral_site else 1,
        prior,
        {"home": 1, "away": -1, None: 0}[state.converting],
        _extra_player_s(state, state.elapsed_s, end_s),
    )
    between = state.period_over and not state.converting
    sudden_death = not lead and rules.is_golden_point(state.period + between)
    golden_point_s: float = 0 if rules.golden_point_from is None else 2 * EXTRA_PERIOD_S
    if not rules.draws_stand:
        golden_point_s = inf
    elif state.period > HALVES:
        golden_point_s = clock_s if sudden_death else 0
    if not rules.draws_stand and state.period == HALVES and between and not sudden_death:
        match = match._replace(clock_s=2 * EXTRA_PERIOD_S)
    home_has_ball = bool(state.set and state.set.team == "home")
    from_s = max(state.elapsed_s, elapsed_s(rules.golden_point_from or HALVES, EXTRA_PERIOD_S))
    extra_players = _extra_player_s(state, from_s, from_s + EXTRA_PERIOD_S) / EXTRA_PERIOD_S
    ball = tackle_scene(state, setup)
    return Contest(match, sudden_death, golden_point_s, ball, home_has_ball, extra_players)


def _extra_player_s(state: MatchState, from_s: float, to_s: float) -> float:
    """Home's seconds with a player more, less those with a player fewer."""
    return sum(
        max(min(each.until_s, to_s) - from_s, 0) * (1 if each.team == "away" else -1)
        for each in state.absences
    )


def _team(setup: MatchSetup, side: Side) -> str | None:
    if setup.info is None:
        return None
    return setup.info.home_team if side == "home" else setup.info.away_team
