"""What the commands that fit models need: the train extra, and play-by-play."""

from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from models.errors import UserError

IN_DATA_FOLDER = {
    "nfl": "nfl/pbp/*",
    "cfb": "college/espn/*.tar.xz",
    "nrl": "rugby/championdata/*.jsonl*",
}


def require_train_extra(job: str) -> None:
    if not all(map(find_spec, ("jax", "optax", "ndonnx", "numpyro", "scipy", "sklearn"))):
        raise UserError(f'{job} needs the train extra: in a clone, run pip install ".[train]"')


def play_by_play(options: Namespace, league: str) -> list[Path]:
    pattern = IN_DATA_FOLDER[league]
    paths: list[Path] = options.files or sorted((options.data or Path()).glob(pattern))
    if not paths:
        raise UserError(f"name play-by-play files, or --data DIR with them in {pattern}")
    return paths
