"""Strings simulated plays into matches, with a clock, goals, sin bins and golden point."""

from collections import Counter
from collections.abc import Mapping
from itertools import count
from math import exp
from random import Random
from typing import NamedTuple

from engine.events import GameInfo, GameStatus, Side, opponent
from engine.rugby.events import RugbyKind, RugbyPlay
from engine.rugby.rules import HALVES, SIN_BIN_S, elapsed_s, period_length_s, rugby_rules
from engine.wire import GameKey
from models.rugby.scenes import CONVERSION_RATE, FIELD_LENGTH_M, FIELD_WIDTH_M, HALF_S, LAST_TACKLE
from replay.rugby.simulator import Play, play_from
from streams.documents import MatchDocument

_CARRY_S, _KICK_S, _STOPPAGE_S, _GOAL_S, _KICKOFF_S = 9.0, 5, 28, 70, 20
EDGE_PER_PLAYER = 0.45
_SIN_BIN_PER_PENALTY = 0.085
_SHOT_AT_GOAL, _PENALTY_GOAL_RATE = 0.5, 0.9
FIELD_GOAL_WITHIN_S = 420
_KICK_RESULTS_AWAY = ("caught", "dropped", "fouled", "dead")


class Strength(NamedTuple):
    """Higher is better for both. See `edge` in the simulator."""

    attack: float = 0.0
    defence: float = 0.0


class Start(NamedTuple):
    """A match can be joined late, to see more of its finish than whole matches would show."""

    period: int = 1
    clock_s: float = HALF_S
    home_score: int = 0
    away_score: int = 0


class _Ball(NamedTuple):
    team: Side
    x: float
    y: float = FIELD_WIDTH_M / 2
    tackle: int = 1


class SimulatedMatch:
    """`totals` counts what happened, for both sides together."""

    def __init__(
        self,
        game: str,
        info: GameInfo,
        seed: int | str,
        strengths: Mapping[str, Strength] | None = None,
        start: Start | None = None,
    ) -> None:
        self._random, self._rules = Random(seed), rugby_rules(info.season, info.postseason)
        teams: dict[Side, str] = {"home": info.home_team, "away": info.away_team}
        self._strength = {side: (strengths or {}).get(t, Strength()) for side, t in teams.items()}
        first, self._clock_s, home_score, away_score = start or Start()
        self._score: dict[Side, int] = {"home": home_score, "away": away_score}
        self._binned: list[tuple[Side, float]] = []
        self._plays: list[RugbyPlay] = []
        self.totals = Counter[str]()
        self.gains_m: list[float] = []
        kicker: Side = self._random.choice(("home", "away"))
        for self._period in count(first):
            self._play_period(kicker)
            if self._is_won():
                break
            self._log("period_end", None)
            if self._rules.ends_match(self._period, self._lead("home")):
                break
            kicker, self._clock_s = opponent(kicker), period_length_s(self._period + 1)
        home_score, away_score = self._score.values()
        final = GameStatus(revision=0, status="final", home_score=home_score, away_score=away_score)
        self.document = MatchDocument(GameKey("nrl", game), info, self._plays, final)

    def _play_period(self, kicker: Side) -> None:
        ball = self._kickoff(kicker)
        while self._clock_s > 0 and not self._is_won():
            self._log("tackle", ball.team, ball)
            ball = self._field_goal(ball) or self._play(ball)

    def _play(self, ball: _Ball) -> _Ball:
        team, other = ball.team, opponent(ball.team)
        play = play_from(self._random, ball.x, ball.y, ball.tackle, self._edge(team))
        kicked = play.choice != "run"
        self.totals.update(("play_the_balls", "kicks" if kicked else play.result))
        if play.choice != "run":
            self._run_clock(2)
            self._log(play.choice, team)
            self.totals["kick_metres"] += round(play.kicked_m)
        self._run_clock(_CARRY_S + _KICK_S * kicked)
        if play.result == "tackled":
            self.gains_m.append(play.x - ball.x)
            return _Ball(team, play.x, play.y, ball.tackle + 1)
        self._end_set(completed=play.result != "error")
        if play.result in _KICK_RESULTS_AWAY:
            return self._fielded(other, play)
        match play.result:
            case "try":
                return self._try(team)
            case "error":
                self._log("error", team, wait_s=_STOPPAGE_S)
                return self._tapped(other, FIELD_LENGTH_M - play.x)
            case "handover":
                self._log("handover", team, wait_s=10)
                return _Ball(other, FIELD_LENGTH_M - play.x, play.y, 0)
            case "ruck_infringement" if play.x >= self._rules.six_again_from_x:
                self._log("six_again", team)
                return _Ball(team, play.x, play.y, 0)
            case "ruck_infringement" | "penalty":
                return self._penalty(team, play.x)
            case "drop_out":
                self.totals["drop_outs"] += 1
                self._log("drop_out", other, wait_s=_STOPPAGE_S)
                return self._tapped(team, 62)
            case "forty_twenty":
                self._log("forty_twenty", team, wait_s=_STOPPAGE_S)
                return self._tapped(team, 85)
        return _Ball(team, play.x, play.y)

    def _fielded(self, team: Side, kick: Play) -> _Ball:
        x = FIELD_LENGTH_M - kick.x
        if kick.result == "caught":
            return _Ball(team, x, kick.y)
        if kick.result == "dead":
            self._log("twenty_metre_restart", team, wait_s=10)
            return self._tapped(team, 20)._replace(tackle=0)
        # A set that ends before its first play-the-ball.
        self._end_set(completed=kick.result == "fouled")
        if kick.result == "fouled":
            return self._penalty(team, x)
        self._log("error", team, wait_s=_STOPPAGE_S)
        return self._tapped(opponent(team), kick.x)

    def _try(self, team: Side) -> _Ball:
        self.totals["tries"] += 1
        self._score[team] += 4
        self._log("try", team, wait_s=_GOAL_S)
        if not self._is_won():
            self._score[team] += 2 * (self._random.random() < CONVERSION_RATE)
            self._log("conversion", team, wait_s=_KICKOFF_S)
        return self._kickoff(opponent(team))

    def _penalty(self, team: Side, x: float) -> _Ball:
        self._log("penalty", team, wait_s=_STOPPAGE_S)
        if self._random.random() < _SIN_BIN_PER_PENALTY:
            self._binned.append((opponent(team), self._now_s() + SIN_BIN_S))
            self._log("sin_bin", opponent(team))
        lead, late = self._lead(team), self._is_late()
        wanted = (-2 <= lead <= 6) if late else lead >= -2 and self._random.random() < _SHOT_AT_GOAL
        if x < 65 or not wanted:
            return self._tapped(team, min(x + 22, 90))
        self._run_clock(_STOPPAGE_S)
        return self._shot("penalty_goal", team, 2, _PENALTY_GOAL_RATE)

    def _field_goal(self, ball: _Ball) -> _Ball | None:
        """None if the side does not try for one."""
        in_range = ball.x >= 62 and (ball.tackle >= LAST_TACKLE - 1 or self._clock_s < 20)
        if not (in_range and self._is_late() and self._lead(ball.team) in (-1, 0, 6)):
            return None
        self.totals.update(("play_the_balls", "kicks"))
        self._end_set(completed=True)
        self._run_clock(4)
        return self._shot("field_goal", ball.team, 1, 0.75 * exp(min(ball.x - 88, 0) / 22))

    def _shot(self, kind: RugbyKind, team: Side, points: int, chance: float) -> _Ball:
        scores = self._random.random() < chance
        self._score[team] += points * scores
        self._log(kind, team, wait_s=_KICKOFF_S)
        if scores:
            return self._kickoff(opponent(team))
        return self._tapped(opponent(team), 20)._replace(tackle=0)

    def _kickoff(self, kicker: Side) -> _Ball:
        if self._clock_s > 0 and not self._is_won():
            self._log("kickoff", kicker)
        return self._tapped(opponent(kicker), 8)

    def _tapped(self, team: Side, x: float) -> _Ball:
        """The first carry of a set that begins with no play-the-ball."""
        self._run_clock(_CARRY_S)
        end_x = min(max(x + self._random.gauss(9, 3), 1), self._random.uniform(92, 99))
        return _Ball(team, end_x, self._random.uniform(15, 55))

    def _end_set(self, completed: bool) -> None:
        self.totals.update(sets=1, completed_sets=completed)

    def _edge(self, team: Side) -> float:
        now_s, other = self._now_s(), opponent(team)
        extra = sum(1 if side == other else -1 for side, until_s in self._binned if until_s > now_s)
        strength = self._strength[team].attack - self._strength[other].defence
        return strength + EDGE_PER_PLAYER * extra

    def _lead(self, team: Side) -> int:
        return self._score[team] - self._score[opponent(team)]

    def _is_late(self) -> bool:
        return self._period >= HALVES and self._clock_s <= FIELD_GOAL_WITHIN_S

    def _is_won(self) -> bool:
        return self._rules.is_golden_point(self._period) and self._lead("home") != 0

    def _now_s(self) -> float:
        return elapsed_s(self._period, self._clock_s)

    def _run_clock(self, typical_s: float) -> None:
        self._clock_s = max(self._clock_s - typical_s * self._random.uniform(0.7, 1.3), 0)

    def _log(
        self, kind: RugbyKind, team: Side | None, ball: _Ball | None = None, wait_s: float = 0
    ) -> None:
        order = len(self._plays) + 1
        self._plays.append(
            RugbyPlay(
                revision=0,
                id=str(order),
                order=order,
                kind=kind,
                period=self._period,
                clock_s=round(self._clock_s),
                home_score=self._score["home"],
                away_score=self._score["away"],
                team=team,
                tackle=ball.tackle if ball else None,
                x=round(ball.x, 1) if ball else None,
                y=round(ball.y, 1) if ball else None,
                simulated=True,
            )
        )
        if wait_s:
            self._run_clock(wait_s)
