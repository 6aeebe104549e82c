"""The `decision` signal: the models' advice, turned to face home and put into words."""

from collections.abc import Sequence
from typing import Any

from engine.events import Side
from engine.updates import Decision, Option, Preview
from models import lookahead
from models.decisions import PREVIEWED_YARDS, Advice, Options
from models.football import whole_chances
from models.lookahead import Choice

# Closer than this, the models cannot tell two choices apart.
TOSS_UP = 0.005
_AS_GOOD_AS_OVER, _NOISE = 0.01, 0.002
_WORDS: dict[Choice, str] = {
    "go": "go for it",
    "punt": "punt",
    "field_goal": "kick the field goal",
    "extra_point": "kick the extra point",
    "two_point": "go for two",
}


def decision_of(advice: Advice, team: Side, ties_stand: bool, **at: Any) -> Decision:
    if advice.previews:
        previews = tuple(
            Preview(distance, spot, _ranked(options)[0][1], _go_edge(options))
            for distance, spot, options in advice.previews
        )
        within, text = _going_within(previews)
        return Decision(
            **at, team=team, situation="third_down", go_within=within, previews=previews, text=text
        )
    (best, choice), *others = _ranked(advice.options)
    edge = max(round(best - others[0][0], 4), 0.0) if others else None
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
        go_edge=_go_edge(advice.options),
        text=f"Little in it: {_WORDS[choice]}" if is_close(edge) else _WORDS[choice].capitalize(),
    )


def is_close(edge: float | None) -> bool:
    return edge is not None and edge < TOSS_UP


def _going_within(previews: Sequence[Preview]) -> tuple[int, str]:
    kick = next((each for each in previews if each.advice != "go"), None)
    if kick is None:
        longest = previews[-1].distance
        return longest, f"Go on 4th down, even with {longest} to go"
    within = min(kick.distance - 1, PREVIEWED_YARDS)
    if within == 0:
        return 0, f"On 4th and 1, {_WORDS[kick.advice]}"
    return within, f"Go on 4th and {within}{' or less' * (within > 1)}"


def _ranked(options: Options) -> list[tuple[float, Choice]]:
    """Best first. In a game that is as good as over, a winner kicks and a loser goes for it."""

    def rank(option: tuple[float, Choice]) -> float:
        worth, is_bold = option[0], option[1] in ("go", "two_point")
        is_customary = worth < _AS_GOOD_AS_OVER if is_bold else worth > 1 - _AS_GOOD_AS_OVER
        return worth + _NOISE * is_customary

    worths = [(option.worth, choice) for choice, option in options.items()]
    return sorted(worths, key=rank, reverse=True)


def _go_edge(options: Options) -> float | None:
    bold = options.get("go") or options["two_point"]
    safe = [option.worth for option in options.values() if option is not bold]
    return round(bold.worth - max(safe), 4) + 0.0 if safe else None


def _option(option: lookahead.Option, team: Side, ties_stand: bool) -> Option:
    win, tie, lose = whole_chances(option.chances, ties_stand)
    success = None if option.success is None else round(option.success, 4)
    return Option(win, lose, tie, success) if team == "home" else Option(lose, win, tie, success)
