"""What follows one play-the-ball, by chance. Its rates are set to match the NRL's totals.

`gainline analyze rugby-simulator` compares the two. Where on the field each thing happens is
shaped after one real match and Rugby-Bot's figures, and is otherwise assumed.
"""

from math import exp
from random import Random
from typing import Literal, NamedTuple

from models.rugby.scenes import FIELD_LENGTH_M, FIELD_WIDTH_M, LAST_TACKLE, Choice

Result = Literal[
    "tackled",
    "try",
    "error",
    "ruck_infringement",
    "penalty",
    "handover",
    "caught",
    "dropped",
    "fouled",
    "regained",
    "drop_out",
    "dead",
    "forty_twenty",
]

_ERROR, _RUCK_INFRINGEMENT, _PENALTY = 0.046, 0.0205, 0.0145
_EARLY_KICK = 0.17
_LINE_BREAK = 0.022
# A side with this much more `edge` scores e times as often from one place.
_METRES_PER_EDGE = 1.5
_RED_ZONE_X = 80


class Play(NamedTuple):
    """`x` is where it ended, in the attack's direction."""

    result: Result
    x: float
    y: float
    choice: Choice = "run"
    kicked_m: float = 0


def play_from(random: Random, x: float, y: float, tackle: int, edge: float) -> Play:
    """`edge` is the attack's strength less the defence's: 0 between average teams."""
    choice = _choice(random, x, tackle)
    next_y = min(max(random.gauss(FIELD_WIDTH_M / 2, 13), 3), FIELD_WIDTH_M - 3)
    if choice != "run":
        kick = _attacking_kick if choice == "attacking_kick" else _defensive_kick
        return kick(random, x, next_y, edge)
    to_line, off_centre = FIELD_LENGTH_M - x, abs(y - FIELD_WIDTH_M / 2) / FIELD_WIDTH_M
    last = tackle == LAST_TACKLE
    odds = 0.165 * exp(-to_line / 10) + 0.026 * exp(-to_line / 45)
    odds *= exp(edge + 0.2 - 1.2 * off_centre) * (2.3 if last else 0.7 + 0.12 * tackle)
    if random.random() < odds / (1 + odds):
        return Play("try", FIELD_LENGTH_M, next_y)
    end_x = _carried_to(random, x, edge - 2 * off_centre)
    error = _ERROR * exp(-0.4 * edge) * (10 if last else 0.62 + 0.006 * x)
    draw = random.random()
    if draw < error:
        return Play("error", end_x, next_y)
    if draw < error + _RUCK_INFRINGEMENT:
        return Play("ruck_infringement", end_x, next_y)
    if draw < error + _RUCK_INFRINGEMENT + _PENALTY:
        return Play("penalty", end_x, next_y)
    return Play("handover" if last else "tackled", end_x, next_y)


def true_try_chance(
    random: Random, x: float, y: float, tackle: int, edge: float, trials: int
) -> float:
    """The share of sets from here that end in a try, with the siren far off."""
    tries = 0
    for _ in range(trials):
        play, count = Play("tackled", x, y), tackle
        while play.result == "tackled":
            play, count = play_from(random, play.x, play.y, count, edge), count + 1
        tries += play.result == "try"
    return tries / trials


def _choice(random: Random, x: float, tackle: int) -> Choice:
    if tackle == LAST_TACKLE:
        kicks = 0.68 if x >= _RED_ZONE_X else 0.955
    else:
        kicks = _EARLY_KICK * (tackle == LAST_TACKLE - 1)
    if random.random() >= kicks:
        return "run"
    return "attacking_kick" if random.random() < 1 / (1 + exp((57 - x) / 5)) else "defensive_kick"


def _carried_to(random: Random, x: float, edge: float) -> float:
    gain = random.gauss(9.75 + _METRES_PER_EDGE * edge - 2 * exp(-x / 12), 3.5)
    if random.random() < _LINE_BREAK:
        gain += 6 + random.expovariate(1 / 11)
    # A defence on its own line drives the ball back, or forces it sideways.
    short_m = 0.5 + abs(random.gauss(0, 6))
    return round(max(min(x + gain, FIELD_LENGTH_M - short_m), 1), 1)


def _attacking_kick(random: Random, x: float, y: float, edge: float) -> Play:
    lands_x = min(x + 40, random.uniform(90, 99))
    lands_x, near = max(lands_x, min(x + 2, 99)), exp(min(x - _RED_ZONE_X, 0) / 14)
    chances: dict[Result, float] = {
        "try": 0.095 * near * exp(edge),
        "drop_out": 0.17 * near,
        "dead": 0.1 * near,
        "dropped": 0.14,
        "fouled": 0.06,
        "regained": 0.02,
    }
    result = _drawn(random, chances)
    end_x = lands_x - random.expovariate(1 / 5) * (result == "caught")
    return Play(result, round(max(end_x, 1), 1), y, "attacking_kick", lands_x - x)


def _defensive_kick(random: Random, x: float, y: float, edge: float) -> Play:
    lands_x = min(x + max(random.gauss(49, 7), 15), 99)
    result = _drawn(random, {"forty_twenty": 0.03 * (x < 40), "dropped": 0.13, "fouled": 0.06})
    returned_m = max(random.gauss(11 - 2 * edge, 6), 0) * (result == "caught")
    return Play(result, round(max(lands_x - returned_m, 1), 1), y, "defensive_kick", lands_x - x)


def _drawn(random: Random, chances: dict[Result, float]) -> Result:
    draw = random.random()
    for result, chance in chances.items():
        if (draw := draw - chance) < 0:
            return result
    return "caught"
