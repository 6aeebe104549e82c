"""The simulator holds the rules as arrays and the engine as plays, so each checks the other."""

import numpy as np
import pytest

from engine.events import opponent
from engine.play_log import PlayLog
from engine.positions import position_of
from engine.state import PREGAME, setup_for
from models.position import KICKOFF, SCRIMMAGE, Pace, Position, as_rows
from tests.games import at, info, play
from training.simulation.observed import Move
from training.simulation.simulator import Simulator
from training.stored_weights import shipped_nfl_weights

KINDS = {
    **dict.fromkeys((Move.GAIN, Move.TURNOVER), "run"),
    **dict.fromkeys((Move.OFFENCE_FOUL, Move.DEFENCE_FOUL, Move.FIRST_DOWN_BY_FOUL), "penalty"),
    **dict.fromkeys(range(Move.RECEIVED, Move.EXTRA_POINT), "kickoff"),
    Move.INCOMPLETE: "pass",
}


@pytest.fixture
def simulator(models):
    return Simulator(shipped_nfl_weights()["plays"], models.football["nfl"].tables, seed=0)


def played_out(simulator, start, games):
    """Each game's moves, as (before, move, after)."""
    rows, live, moves = as_rows([start] * games), np.arange(games), [[] for _ in range(games)]
    while len(live):
        moved = simulator.advance(rows[live])
        for game, after, move in zip(live, moved.rows.astype(int), moved.move, strict=True):
            before = Position(*rows[game].astype(int).tolist())
            moves[game].append((before, move, Position(*after.tolist())))
        rows[live], live = moved.rows, live[~moved.over]
    return moves


def situation(now, score):
    side = "home" if now.at_home > 0 else "away"
    if now.stage == SCRIMMAGE:
        return at(score, side, now.down, now.distance, now.yards_to_goal)
    return at(score, opponent(side) if now.stage == KICKOFF else side)


def as_plays(moves, timed):
    score, plays = (20, 20), [play(0, "period_end", 4, 0, after=at((20, 20)))]
    for before, move, after in moves:
        if 0 <= move < Move.NO_TIMEOUT:
            points = after.lead * after.at_home - before.lead * before.at_home
            snap, score = (
                situation(before, score),
                (score[0] + max(points, 0), score[1] - min(points, 0)),
            )
            whistle = (
                situation(after, score) if after.stage == SCRIMMAGE and not points else at(score)
            )
            kept_kick = move == Move.PUNT and after.at_home == before.at_home
            turnover = bool(kept_kick or move in (Move.TURNOVER, Move.RECOVERED))
            kind = KINDS.get(move) or Move(move).name.lower()
            clock_s = before.clock_s if timed else None
            plays.append(play(len(plays), kind, 5, clock_s, snap, whistle, turnover=turnover))
    return plays


@pytest.mark.parametrize(
    ("league", "season", "postseason"),
    [
        *(("nfl", season, False) for season in (2009, 2016, 2025)),
        ("nfl", 2022, True),
        *(("cfb", season, False) for season in (2018, 2023)),
    ],
)
def test_the_engine_ends_each_simulated_overtime_on_the_same_play(
    simulator, league, season, postseason
):
    game = info(season, postseason=postseason)
    toss = PlayLog([game, *as_plays([], timed=False)], league)
    start = position_of(toss.steps[-1].after, toss.setup, 2024).but(timeouts=2, defence_timeouts=2)
    for moves in played_out(simulator, start, games=150):
        steps = PlayLog([game, *as_plays(moves, timed=league == "nfl")], league).steps
        clock_ran_out = moves[-1][2].period == 0
        finals = [step.standing == "final" for step in steps]
        assert finals == [False] * (len(steps) - 1) + [not clock_ran_out]


def test_simulated_games_look_like_real_ones(simulator):
    setup = setup_for("nfl", info(2024, spread=3, total=45))
    games = played_out(simulator, position_of(PREGAME, setup, 2024), games=500)
    margins = np.array([moves[-1][2].lead * moves[-1][2].at_home for moves in games])
    snaps = [
        before
        for moves in games
        for before, *_ in moves
        if before.down and before.pace == Pace.NONE
    ]
    assert margins.mean() == pytest.approx(3, abs=1.6)
    assert margins.std() == pytest.approx(13.3, abs=1.3)
    assert np.mean(np.abs(margins) == 3) == pytest.approx(0.145, abs=0.045)
    assert len(snaps) / len(games) == pytest.approx(150, abs=8)
    assert all(1 <= each.distance <= each.yards_to_goal <= 99 for each in snaps)
    assert min(min(each.timeouts, each.defence_timeouts) for each in snaps) == 0
