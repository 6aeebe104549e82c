"""What a row is. ESPN's type names the outcome, such as a fumble, so the text often has to tell."""

import re

from engine.events import PlayKind
from streams.espn.shapes import Row

END_OF_GAME = 66
SAFETY = 20
FIELD_GOAL_GOOD = 59
FIELD_GOAL_MISSED = 60
TOUCHDOWNS = frozenset({32, 34, 36, 37, 38, 39, 67, 68})
DEFENSIVE_TOUCHDOWNS = frozenset({32, 34, 36, 37, 38, 39})
INTERCEPTIONS = frozenset({6, 26, 36, 63})
LOST_FUMBLES = frozenset({29, 39, 80})
CARRIES = ("run", "pass", "kneel", "spike")

_TYPES: dict[PlayKind, tuple[int, ...]] = {
    "run": (5, 68),
    "pass": (3, 4, 7, 24, 51, 67, 80, *INTERCEPTIONS),
    "punt": (14, 17, 30, 34, 37, 52),
    "field_goal": (18, 38, 40, 41, FIELD_GOAL_GOOD, FIELD_GOAL_MISSED),
    "kickoff": (12, 32, 53),
    "extra_point": (10, 43, 57, 61, 62),
    "two_point": (15, 16),
    "penalty": (8,),
    "timeout": (21,),
    "period_end": (2, 65, END_OF_GAME, 79),
    # The coin toss, an official timeout and the two-minute warning.
    "note": (70, 74, 75),
}
_KIND_OF_TYPE: dict[int | None, PlayKind] = {
    type_id: kind for kind, type_ids in _TYPES.items() for type_id in type_ids
}
_KIND_OF_WORDS: list[tuple[re.Pattern[str], PlayKind]] = [
    (re.compile(r"^(official timeout|two.minute warning)|\btoss\b"), "note"),
    (re.compile(r"^timeout"), "timeout"),
    (re.compile(r"^end (of |quarter|game)"), "period_end"),
    (re.compile(r"defensive pat"), "extra_point"),
    (re.compile(r"kickoff|\bkicks\b|on-?side"), "kickoff"),
    (re.compile(r"\bpunts?\b"), "punt"),
    (re.compile(r"field goal|\bfg\b"), "field_goal"),
    (re.compile(r"\bpass\b|\bsacked\b|intercept"), "pass"),
    (re.compile(r"\b(run|rush|scrambles|middle|end|tackle|guard|aborted|fumbles)\b"), "run"),
    (re.compile(r"penalty"), "penalty"),
]


def ruling(row: Row) -> str:
    """The text in lower case, from after the last review that reversed the call."""
    return (row.text or "")[:2000].rpartition("REVERSED.")[2].strip().lower()


def kind_of(row: Row, words: str) -> PlayKind:
    kind = _KIND_OF_TYPE.get(row.type_id) or _kind_of_words(row, words)
    if "no play" in words and not row.scoring_play and kind not in ("timeout", "note"):
        return "penalty"
    if kind == "run" and ("kneel" in words or "takes a knee" in words):
        return "kneel"
    return "spike" if kind == "pass" and "spiked" in words else kind


def _kind_of_words(row: Row, words: str) -> PlayKind:
    for pattern, kind in _KIND_OF_WORDS:
        if pattern.search(words):
            return kind
    return "other" if row.scoring_play or (row.start and (row.start.down or 0) > 0) else "note"
