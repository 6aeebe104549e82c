"""From a match's timed incidents to plays, with the score on each and a tick every minute.

A play's id, order and content depend only on what had happened by its own second. So a match that
is polled live ends with exactly the plays of its finished document.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from engine.events import GameInfo, Side
from engine.rugby.events import RugbyKind, RugbyPlay
from engine.rugby.rules import RugbyRules, period_length_s, rugby_rules
from streams.documents import DocumentError, Report

MOST_PERIODS = 10
SHORT_HALVES = "its halves are not of 40 minutes, as in the NRLW, and the model knows no others"
KIND_OF_POINTS: dict[int, RugbyKind] = {4: "try", 2: "penalty_goal", 1: "field_goal"}
_TICK_S = 60
_LONGEST_PERIOD_S = 3600
_ORDERS_A_PERIOD = 10_000
# Among the plays of one second.
_RANK = {"try": 0.0, "clock": 0.5}
_OTHER_RANK = 0.1
_CONVERSION_LISTED_EARLY_S = 300


class Incident(NamedTuple):
    period: int
    # Since the period began. It runs past the siren.
    seconds: float
    kind: RugbyKind
    team: Side | None = None
    points: int = 0
    # Home and away, where the feed states them.
    score: tuple[int, int] | None = None
    text: str | None = None


class Progress(NamedTuple):
    """How far the match has got."""

    period: int
    seconds: float
    periods_ended: int


def plays_of(
    incidents: list[Incident], reached: Progress, info: GameInfo, report: Report
) -> list[RugbyPlay]:
    rules = rugby_rules(info.season, info.postseason, info.preseason)
    usable = []
    for each in incidents:
        if 1 <= each.period <= MOST_PERIODS and 0 <= each.seconds <= _LONGEST_PERIOD_S:
            usable.append(each)
        else:
            report(f"a {each.kind} is left out: period {each.period}, second {each.seconds:g}")
    usable = _conversions_after_tries(usable)
    period, seconds = max([reached[:2], *(each[:2] for each in usable)])
    seconds = seconds if 0 <= seconds <= _LONGEST_PERIOD_S else 0
    reached = Progress(min(max(period, 1), MOST_PERIODS), seconds, reached.periods_ended)
    plays: list[RugbyPlay] = []
    score, counts = {"home": 0, "away": 0}, Counter[str]()
    for each in sorted([*usable, *_marks(reached, rules)], key=_order):
        if each.team is None and rules.is_golden_point(each.period) and len({*score.values()}) > 1:
            continue
        if each.score:
            # A try and its conversion in one second may be listed either way round.
            score["home"], score["away"] = map(max, score.values(), each.score)
        elif each.team:
            score[each.team] += each.points
        name = f"{each.kind}-{each.team or each.period}"
        counts[name] += 1
        left_s = max(period_length_s(each.period) - each.seconds, 0)
        fields = {
            "revision": 0,
            "id": f"{name}-{counts[name] - (each.kind == 'clock')}",
            # Two plays of one second keep the order in which their points were added up.
            "order": round(max(_order(each), plays[-1].order + 1e-4 if plays else 0), 4),
            "kind": each.kind,
            "period": each.period,
            "clock_s": left_s if rules.has_clock(each.period) else None,
            "home_score": score["home"],
            "away_score": score["away"],
            "team": each.team,
            "text": each.text and each.text[:200],
        }
        try:
            plays.append(msgspec.convert(fields, RugbyPlay))
        except msgspec.ValidationError as error:
            raise DocumentError(f"a {each.kind} cannot be used: {error}") from error
    return plays


def _order(each: Incident) -> float:
    return each.period * _ORDERS_A_PERIOD + each.seconds + _RANK.get(each.kind, _OTHER_RANK)


def _marks(reached: Progress, rules: RugbyRules) -> Iterator[Incident]:
    for period in range(1, reached.period + 1):
        ended = period < reached.period or period <= reached.periods_ended
        length_s = period_length_s(period) if rules.has_clock(period) else _LONGEST_PERIOD_S
        until_s = length_s if ended and rules.has_clock(period) else min(reached.seconds, length_s)
        for seconds in range(0, int(until_s) + 1, _TICK_S):
            yield Incident(period, seconds, "clock")
        if ended:
            yield Incident(period, _LONGEST_PERIOD_S + 1, "period_end")


def _conversions_after_tries(incidents: Iterable[Incident]) -> list[Incident]:
    """A try is sometimes timed after its own conversion, which then moves to join it."""
    timed = sorted(incidents, key=_order)
    unconverted: Side | None = None
    paired: set[int] = set()
    for index, each in enumerate(timed):
        if each.kind == "try":
            unconverted = None if index in paired else each.team
        elif each.kind == "conversion":
            if unconverted != each.team:
                later = (
                    at
                    for at, then in enumerate(timed[index:], index)
                    if (then.period, then.kind, then.team) == (each.period, "try", each.team)
                    and then.seconds - each.seconds <= _CONVERSION_LISTED_EARLY_S
                )
                if (at := next(later, None)) is not None:
                    timed[index] = each._replace(seconds=timed[at].seconds)
                    paired.add(at)
            unconverted = None
    return timed
