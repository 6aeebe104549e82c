"""Builds events, and runs them through the engine as a subscriber would see them."""

import json
from functools import cache

import msgspec

from engine.core import Engine, Incoming
from engine.events import GameInfo, GameStatus, Play, Situation
from engine.runs import Header
from engine.wire import GameKey, decode_fact, encode
from gainline.situations import parse_situation, signals_at
from replay.samples import sample_games

KEY = GameKey("nfl", "game")
PLAY_SIGNALS = (
    *("state", "win_probability", "scoreline", "ex_try_set"),
    *("momentum", "gain", "run_forecast", "form", "decision"),
)
DELIVERY = ("seq", "current", "revised", "deleted", "times")


@cache
def super_bowl():
    return sample_games()[0]


def info(season=2024, **fields):
    return GameInfo(revision=0, home_team="HOM", away_team="AWY", season=season, **fields)


def at(score=(0, 0), side=None, down=None, distance=None, spot=None, phase=None):
    return Situation(
        home_score=score[0],
        away_score=score[1],
        possession=side,
        down=down,
        distance=distance,
        yards_to_goal=spot,
        phase=phase,
    )


def play(number, kind, period, clock_s, before=None, after=None, **fields):
    if before and not after:
        after = at((before.home_score, before.away_score))
    defaults = {"revision": 0, "order": number, "home_timeouts": 3, "away_timeouts": 3}
    return Play(
        id=str(number),
        kind=kind,
        period=period,
        clock_s=clock_s,
        before=before,
        after=after,
        **defaults | fields,
    )


def final(home_score, away_score, revision=0):
    return GameStatus(
        revision=revision, status="final", home_score=home_score, away_score=away_score
    )


class Subscriber:
    def __init__(self, models, events=(), key=KEY, alert_rules=None):
        self.key = key
        self.engine = Engine(models, alert_rules)
        self.stream, self.latest, self.refused = [], {}, []
        self.send(*events)

    def send(self, *events):
        """One batch. Returns its updates."""
        outcome = self.engine.apply([Incoming(self.key, event) for event in events])
        self.refused += [reason for _, reason in outcome.refused]
        if not (changes := outcome.games.get(self.key)):
            return []
        self.header = changes.header
        latest = ({} if changes.restarted else self.latest) | changes.latest
        self.latest = {
            signal: value if isinstance(value, dict) else json.loads(encode(value))
            for signal, value in latest.items()
            if value
        }
        updates = [json.loads(encode(update)) for update in changes.updates]
        self.stream += updates
        return updates

    def restart(self, rng):
        """As a worker that is killed, and picks the game up from the bytes that it stored."""
        header = msgspec.json.decode(encode(self.header), type=Header)
        stored = list(map(encode, self.engine.facts(self.key).values()))
        facts = [decode_fact(fact, self.key.league) for fact in rng.sample(stored, len(stored))]
        self.engine.forget(self.key)
        self.engine.restore(self.key, header, facts)

    @property
    def state(self):
        return self.latest["state"]

    @property
    def chances(self):
        return self.latest["win_probability"]


def signals_in(models, **situation):
    """As `gainline predict` gives them."""
    [signals] = signals_at([parse_situation(situation)], models)
    return signals


def value_of(update):
    return {name: value for name, value in update.items() if name not in DELIVERY}


def timeline(stream):
    """Each play's final value of each signal."""
    values = {}
    for update in stream:
        if update["deleted"]:
            del values[update["play"], update["signal"]]
        elif update["play"] is not None:
            values[update["play"], update["signal"]] = value_of(update)
    return values


def without(updates, *names):
    return [{k: v for k, v in update.items() if k not in names} for update in updates]
