"""`gainline analyze fourth-down`: the advice everywhere on the field, for one score and clock."""

from argparse import Namespace
from typing import NamedTuple

from msgspec.structs import asdict, replace

from engine.decision import is_close
from engine.updates import Decision
from engine.wire import encode
from gainline import wording
from gainline.console import note
from gainline.output_paths import check_page_path
from gainline.situations import Situation, signals_at, typed_situation
from models.bundle import load_models
from models.errors import UserError

LONGEST_DISTANCE = 15
_LETTERS = {"go": "G", "punt": "P", "field_goal": "K"}
_BALL_FIELDS = ("phase", "down", "distance", "yards_to_goal")
_CELL_FIELDS = ("advice", "edge", "go_edge", "go", "punt", "field_goal")


class Chart(NamedTuple):
    title: str
    # By distance and yards to goal.
    cells: dict[tuple[int, int], Decision]


def run(options: Namespace) -> None:
    check_page_path(options.out)
    game = typed_situation(options, down=4, distance=1, yards_to_goal=50)
    # The line to gain is never nearer a side's own goal than its 11.
    balls = [
        (distance, spot)
        for distance in range(1, LONGEST_DISTANCE + 1)
        for spot in range(distance, min(89 + distance, 99) + 1)
    ]
    situations = [replace(game, distance=distance, yards_to_goal=spot) for distance, spot in balls]
    decisions = [each["decision"] for each in signals_at(situations, load_models(options.models))]
    cells = {ball: each for ball, each in zip(balls, decisions, strict=True) if each.advice}
    if not cells:
        raise UserError("with that score, the rules of overtime have ended the game")
    chart = Chart(_title(game), cells)
    if options.json:
        print(encode(_as_json(game, chart)).decode())
    elif not options.out:
        _print(chart)
    if options.out:
        from gainline.studies.fourth_down_page import draw

        draw(chart, options.out)
        note(f"drew {options.out}")


def _title(game: Situation) -> str:
    sign = 1 if game.possession == "home" else -1
    lead = sign * (game.home_score - game.away_score)
    has_clock = game.period <= 4 or game.league == "nfl"
    parts = [
        f"{'NFL' if game.league == 'nfl' else 'College'} {game.season} rules",
        wording.period_clock(game.period, game.clock_s if has_clock else None),
        f"{'up' if lead > 0 else 'down'} {abs(lead)}" if lead else "tied",
    ]
    if game.spread:
        parts.append(
            f"{'favoured' if sign * game.spread > 0 else 'underdog'} by {abs(game.spread):g}"
        )
    ours, theirs = (game.home_timeouts, game.away_timeouts)[::sign]
    if ours is not None and theirs is not None:
        parts.append(f"timeouts {ours} to their {theirs}")
    return f"Fourth down: {', '.join(parts)}"


def _as_json(game: Situation, chart: Chart) -> dict[str, object]:
    return {
        "situation": {name: v for name, v in asdict(game).items() if name not in _BALL_FIELDS},
        "cells": [
            {"distance": distance, "yards_to_goal": spot}
            | {name: getattr(decision, name) for name in _CELL_FIELDS}
            for (distance, spot), decision in chart.cells.items()
        ],
    }


def _print(chart: Chart) -> None:
    spots = range(95, 0, -2)
    print(chart.title, end="\n\n")
    print(" " * 9 + "".join(f"{wording.place(spot):<10}" for spot in spots[::5]).rstrip())
    for distance in range(1, LONGEST_DISTANCE + 1):
        letters = [_letter(chart.cells.get((distance, spot))) for spot in spots]
        print(f"4th & {distance:<2} {' '.join(letters)}".rstrip())
    print("\nG go, P punt, K kick. Small letters are close calls. --out chart.pdf draws a page.")


def _letter(decision: Decision | None) -> str:
    if decision is None:
        return " "
    letter = _LETTERS[str(decision.advice)]
    return letter.lower() if is_close(decision.edge) else letter
