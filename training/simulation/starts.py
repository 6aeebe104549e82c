"""Positions to play on from: real ones, shaken, and placed under every set of rules."""

from collections.abc import Collection, Sequence

import numpy as np

from engine.positions import rule_fields
from engine.rules import LATEST_RULES_SEASON, PERIOD_S, Rules, rules_for
from models import position as rules
from models.position import FIELDS, KICKOFF, SCRIMMAGE, Number, Pace, Position
from training.simulation.simulator import Rows

FIRST_RULE_FIELD = FIELDS.index("kickoff_yards_to_goal")
_TOUCHBACK_FIELD = FIELDS.index("touchback_yards_to_goal")
_NEWEST_SHARE, _OTHER_RULES_SHARE = 0.4, 0.35
_POSTSEASON_SHARE, _PRESEASON_SHARE = 0.15, 0.03
_SHAKEN_SHARE = 0.35
_OVERTIME_DEFICITS = (0, 0, -3, -3, -3, -6, -7, -7, -7, -8)


class Starts:
    def __init__(self, real: Rows, league: str, seasons: Sequence[int], seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._real = real[Position(*real.T).stage <= KICKOFF]
        self._first_season, self._last_season = min(seasons), max(seasons)
        # College has had four sets of overtime rules in few seasons of play-by-play.
        self._rule_seasons = np.arange(min(self._first_season, 2018), LATEST_RULES_SEASON + 1)
        self._rules = np.array(
            [
                [rule_fields(each) for each in _kinds_of_game(league, season)]
                for season in self._rule_seasons.tolist()
            ],
            np.float32,
        )
        now = Position(*self._real.T)
        close = (now.period == 4) & (np.abs(now.lead) <= 16)
        self._anywhere = np.flatnonzero(now.period <= 4)
        self._pools = [
            self._anywhere,
            np.flatnonzero(close & (now.clock_s <= 420)),
            np.flatnonzero(close & (now.clock_s <= 120)),
            np.flatnonzero((now.period == 2) & (now.clock_s <= 90)),
        ]

    def regulation(self, count: int, shares: Sequence[float] = (0.36, 0.25, 0.31, 0.08)) -> Rows:
        """`shares` are from anywhere, a close finish, its last 2 minutes, and the half's end."""
        picks = [
            self._rng.choice(pool if len(pool) else self._anywhere, round(count * share))
            for pool, share in zip(self._pools, shares, strict=True)
        ]
        rows: Rows = self._real[np.concatenate(picks)]
        self._place(rows)
        self._shake(Position(*rows.T))
        return rows

    def overtime(self, count: int) -> Rows:
        rows = self.regulation(count, (1, 0, 0, 0))
        self._draw_rules(rows, other_share=0.7, kinds=(0.75, 0.25, 0))
        now, rng = Position(*rows.T), self._rng
        in_rounds = now.overtime == rules.Overtime.IN_ROUNDS
        now.period[:], now.receives_second_half[:] = 5, 0
        now.turn[:] = np.maximum(rng.integers(1, 4 - in_rounds), rules.opening_turn(now.overtime))
        deficit = rng.choice(_OVERTIME_DEFICITS, count)
        deficit[(now.overtime == rules.Overtime.MODIFIED) & (deficit < -3)] = -3
        now.lead[:] = deficit * (now.turn == rules.ANSWERING)
        # Rules that cannot give these leads are asked about them all the same.
        self._sometimes(0.03, now.lead, rng.integers(-10, 11, count))
        left = np.where(rng.random(count) < 0.5, rng.random(count), rng.random(count) ** 3)
        now.clock_s[:] = np.ceil(now.overtime_s * left)
        for timeouts in (now.timeouts, now.defence_timeouts):
            timeouts[:] = rng.choice(4, count, p=(0.2, 0.25, 0.5, 0.05))
        rounds_played = rng.integers(0, 3, count) * in_rounds
        now.rounds_to_two[:] -= rounds_played
        now.rounds_to_tries[:] = np.maximum(now.rounds_to_tries - rounds_played, 1)
        self._sometimes(0.15 * (now.stage == SCRIMMAGE), now.down, 4)
        begins = (rng.random(count) < 0.3) | (in_rounds & (now.stage == KICKOFF))
        _assign(now, begins, rules.winning_toss(now.but(pace=Pace.NONE)))
        near = in_rounds & ~begins & (now.yards_to_goal > 40)
        spot = rng.integers(1, 36, count)
        _assign(now, near, now.but(yards_to_goal=spot, distance=np.minimum(now.distance, spot)))
        return rows

    def kickoffs_under_new_rules(self, count: int, touchbacks_seen: Collection[int]) -> Rows:
        """Real kickoffs, moved to the last season and each later rule that no real game was."""
        now = Position(*self._real.T)
        usual = (now.stage == KICKOFF) & (now.yards_to_goal == now.kickoff_yards_to_goal)
        later = self._rules[self._rule_seasons > self._last_season, 0]
        unseen = later[~np.isin(later[:, _TOUCHBACK_FIELD - FIRST_RULE_FIELD], [*touchbacks_seen])]
        if not len(unseen):
            return np.empty((0, len(FIELDS)), np.float32)
        rows: Rows = self._real[self._rng.choice(np.flatnonzero(usual & (now.period <= 4)), count)]
        self._place(rows)
        rows[:, FIRST_RULE_FIELD:] = self._rng.choice(np.unique(unseen, axis=0), count)
        now = Position(*rows.T)
        now.season[:], now.yards_to_goal[:] = self._last_season, now.kickoff_yards_to_goal
        return rows

    def _place(self, rows: Rows) -> None:
        """Gives each a season and its rules, and makes up whatever the feed left unknown."""
        now, rng, count = Position(*rows.T), self._rng, len(rows)
        now.season[:] = rng.integers(self._first_season, self._last_season + 1, count)
        self._sometimes(_NEWEST_SHARE, now.season, self._last_season)
        usual = 1 - _POSTSEASON_SHARE - _PRESEASON_SHARE
        self._draw_rules(rows, _OTHER_RULES_SHARE, (usual, _POSTSEASON_SHARE, _PRESEASON_SHARE))
        now.at_home[now.at_home == 0] = 1
        now.spread[:] += rng.normal(0, np.where(now.spread_known, 1.5, 6))
        now.total[:] += rng.normal(0, 2, count) * (now.total > 0)
        now.spread_known[:], now.clock_estimated[:] = 1, 0
        for timeouts in (now.timeouts, now.defence_timeouts):
            unknown = timeouts == rules.UNKNOWN_TIMEOUTS
            timeouts[unknown] = rng.integers(1, 4, count)[unknown]

    def _draw_rules(self, rows: Rows, other_share: float, kinds: Sequence[float]) -> None:
        now, rng, count = Position(*rows.T), self._rng, len(rows)
        index = (now.season - self._rule_seasons[0]).astype(int)
        latest = len(self._rule_seasons) - 1
        self._sometimes(
            other_share, index, latest - rng.integers(0, 9, count) * rng.integers(0, 2, count)
        )
        usual_kickoff = (now.stage == KICKOFF) & (now.yards_to_goal == now.kickoff_yards_to_goal)
        rows[:, FIRST_RULE_FIELD:] = self._rules[index, rng.choice(3, count, p=kinds)]
        now.yards_to_goal[usual_kickoff] = now.kickoff_yards_to_goal[usual_kickoff]

    def _shake(self, now: Position) -> None:
        """Real games seldom reach many positions that a user may ask about."""
        rng, count = self._rng, len(now.lead)
        spot = rng.integers(1, 100, count)
        anywhere = now.but(
            stage=SCRIMMAGE,
            down=rng.choice([1, 2, 3, 4], count, p=(0.2, 0.2, 0.2, 0.4)),
            distance=np.minimum(rng.geometric(0.12, count), spot),
            yards_to_goal=spot,
            pace=Pace.NONE,
        )
        _assign(now, rng.random(count) < _SHAKEN_SHARE / 2, anywhere)
        kickoff = rules.winning_toss(now.but(pace=rng.choice([0, Pace.POSSESSION_ENDED], count)))
        _assign(now, rng.random(count) < 0.05, kickoff)
        # The spread changes sides with the lead, so that a lead still tells of the better side.
        swapped = now.but(lead=-now.lead, spread=-now.spread, at_home=-now.at_home)
        _assign(now, rng.random(count) < _SHAKEN_SHARE / 2, swapped)
        self._sometimes(_SHAKEN_SHARE, now.lead, now.lead + rng.integers(-4, 5, count))
        self._sometimes(0.12 * (now.clock_s <= 120), now.lead, 0)
        self._sometimes(0.03, now.lead, rng.integers(-50, 51, count))
        self._sometimes(0.05, now.spread, now.spread * 2.5)
        for timeouts in (now.timeouts, now.defence_timeouts):
            self._sometimes(_SHAKEN_SHARE / 2, timeouts, rng.integers(0, 4, count))
        last_seconds = np.floor(30 * rng.random(count) ** 2)
        self._sometimes(0.2 * (now.clock_s <= 120), now.clock_s, last_seconds)
        opening = now.but(
            period=1, clock_s=PERIOD_S, lead=0, pace=Pace.NONE, timeouts=3, defence_timeouts=3
        )
        _assign(now, rng.random(count) < 0.005, rules.winning_toss(opening))

    def _sometimes(self, share: Number, values: Number, others: Number) -> None:
        np.copyto(values, others, where=self._rng.random(len(values)) < share, casting="unsafe")


def _kinds_of_game(league: str, season: int) -> tuple[Rules, Rules, Rules]:
    """A regular one, a playoff, and one that may have no overtime."""
    exhibition = rules_for(league, season if league == "nfl" else 1995, False, preseason=True)
    return rules_for(league, season, False), rules_for(league, season, True), exhibition


def _assign(now: Position, chosen: Number, other: Position) -> None:
    for values, others in zip(now, other, strict=True):
        np.copyto(values, others, where=chosen, casting="unsafe")
