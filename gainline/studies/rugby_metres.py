"""`gainline analyze rugby-metres`: the next carry's metres from every spot, in one context."""

from argparse import Namespace
from pathlib import Path

import polars as pl
from msgspec.structs import asdict

from engine.captions import rugby_clock
from engine.rugby.scenes import tackle_scene
from gainline.console import printable
from gainline.output_paths import check_page_path
from gainline.rugby.report import deliver
from gainline.rugby.situations import situation_step, typed_situation
from gainline.rugby.wording import place
from gainline.text_tables import print_table
from models.bundle import load_models
from models.rugby.scenes import FIELD_LENGTH_M, FIELD_WIDTH_M

_CELL_M = 2
_PRINTED_X, _PRINTED_Y = range(5, FIELD_LENGTH_M, 10), range(5, FIELD_WIDTH_M, 10)


def run(options: Namespace) -> None:
    check_page_path(options.out)
    seen, model = typed_situation(options, x=0), load_models(options.models).rugby
    step, setup = situation_step(seen)
    scene = tackle_scene(step.after, setup)
    assert scene is not None
    forecasts = model.tackles(
        scene._replace(x=x, y=y)
        for x in range(1, FIELD_LENGTH_M, _CELL_M)
        for y in range(1, FIELD_WIDTH_M, _CELL_M)
    )
    cells = pl.DataFrame(
        [(at.x, at.y, each.metres_mean, each.try_in_set) for at, each in forecasts.items()],
        ["x", "y", "metres", "ex_try_set"],
        orient="row",
    )
    trained_on = model.settings.tackles_trained_on
    attack, defence = (
        name if model.knows(name) else "an average side" for name in (scene.team, scene.opponent)
    )
    when = rugby_clock(seen.period, scene.clock_s)
    caption = (
        f"After tackle {scene.tackle}, {when}, lead {scene.lead:+d}: {attack} against {defence}. "
        f"Trained on {trained_on} tackles."
    )

    def show() -> None:
        some = cells.filter(pl.col("x").is_in(_PRINTED_X), pl.col("y").is_in(_PRINTED_Y))
        table = some.pivot("x", index="y", values="metres")
        print(printable(caption))
        print_table(
            "\nExpected metres", table.rename({str(x): place(x) for x in _PRINTED_X}).to_dicts(), 1
        )

    def draw(path: Path) -> None:
        from gainline.studies.rugby_pages import draw_metres

        draw_metres(cells, caption, path)

    context = {name: value for name, value in asdict(seen).items() if name not in ("x", "y")}
    deliver(options, {"situation": context, "trained_on": trained_on}, {"cells": cells}, show, draw)
