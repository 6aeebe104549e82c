"""The `decision` signal: the models' advice, turned to face home and put into words."""

from collections.abc import Sequence
from typing import Any

from engine.events import Side
from engine.updates import Decision, Option, Preview
from models import lookahead
from models.decisions import PREVIEWED_YARDS, Advice, Worths
from models.forecasts import whole_chances
from models.lookahead import Choice, worth
from models.rounding import four_places

# Closer than this, the models cannot tell two choices apart.
TOSS_UP = 0.005
_AS_GOOD_AS_OVER, _NOISE = 0.01, 0.002
_BOLD = ("go", "two_point")
_HURRY_S = 60
_WORDS: dict[Choice, str] = {
    "go": "go for it",
    "punt": "punt",
    "field_goal": "kick the field goal",
    "extra_point": "kick the extra point",
    "two_point": "go for two",
}


def decision_of(advice: Advice, team: Side, ties_stand: bool, **at: Any) -> Decision:
    if advice.previews and _turns_on_the_clock(at["period"], at["clock_s"], ties_stand):
        return Decision(**at)
    if advice.previews:
        previews = tuple(
            [
                Preview(distance, spot, _best(worths), _go_edge(worths))
                for distance, spot, worths in advice.previews
            ]
        )
        within, text = _going_within(previews)
        return Decision(
            **at, team=team, situation="third_down", go_within=within, previews=previews, text=text
        )
    worths = {choice: worth(option.chances) for choice, option in advice.options.items()}
    choice = _best(worths)
    others = {other: each for other, each in worths.items() if other != choice}
    edge = max(four_places(worths[choice] - others[_best(others)]), 0.0) if others else None
    options: dict[str, Any] = {
        name: _option(option, team, ties_stand) for name, option in advice.options.items()
    }
    return Decision(
        **at,
        **options,
        team=team,
        situation="fourth_down" if "go" in options else "try",
        advice=choice,
        edge=edge,
        go_edge=_go_edge(worths),
        text=f"Little in it: {_WORDS[choice]}" if is_close(edge) else _WORDS[choice].capitalize(),
    )


def is_close(edge: float | None) -> bool:
    return edge is not None and edge < TOSS_UP


def _turns_on_the_clock(period: int | None, clock_s: float | None, ties_stand: bool) -> bool:
    """Previews are weighed at one clock, but this late it matters if the third down stops it."""
    ends_on_clock = period in (2, 4) or (ties_stand and (period or 0) > 4)
    return ends_on_clock and clock_s is not None and clock_s < _HURRY_S


def _going_within(previews: Sequence[Preview]) -> tuple[int, str]:
    kick = next((each for each in previews if each.advice != "go"), None)
    if kick is None:
        longest = previews[-1].distance
        return longest, f"Go on 4th down, even with {longest} to go"
    within = min(kick.distance - 1, PREVIEWED_YARDS)
    if within == 0:
        return 0, f"On 4th and 1, {_WORDS[kick.advice]}"
    return within, f"Go on 4th and {within}{' or less' * (within > 1)}"


def _best(worths: Worths) -> Choice:
    """In a game that is as good as over, a winner kicks and a loser goes for it."""
    best: Choice = "go"
    highest = -1.0
    for choice, each in worths.items():
        is_customary = each < _AS_GOOD_AS_OVER if choice in _BOLD else each > 1 - _AS_GOOD_AS_OVER
        if (rank := each + _NOISE * is_customary) > highest:
            best, highest = choice, rank
    return best


def _go_edge(worths: Worths) -> float | None:
    safe = [each for choice, each in worths.items() if choice not in _BOLD]
    return (
        four_places(worths["go" if "go" in worths else "two_point"] - max(safe)) if safe else None
    )


def _option(option: lookahead.Option, team: Side, ties_stand: bool) -> Option:
    win, tie, lose = whole_chances(option.chances, ties_stand)
    success = None if option.success is None else four_places(option.success)
    return Option(win, lose, tie, success) if team == "home" else Option(lose, win, tie, success)
