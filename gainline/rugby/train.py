"""`gainline train nrl`: the result from score flows, and the per-tackle outputs from tackles."""

import gc
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from gainline.console import progress
from gainline.rugby.inputs import read_matches
from models.artifacts import Artifact
from models.bundle import load_models
from models.errors import UserError
from training.evaluation.estimates import rounded
from training.rugby.matches import Match
from training.rugby.scores import evaluate_matches
from training.rugby.train import train_rugby

_DIGITS = 4


def train(paths: Sequence[Path], options: Namespace) -> Artifact:
    matches = read_matches(paths)
    gc.freeze()
    if options.test_from is None:
        return _fit(matches, options)
    earlier = [match for match in matches if match.season < options.test_from]
    later = [match for match in matches if match.season >= options.test_from and match.finished]
    if not earlier or not later:
        raise UserError(f"--test-from needs matches both before {options.test_from} and from it on")
    held_out = _fit(earlier, options)
    scores = evaluate_matches(later, load_models(None, held_out)).scores
    artifact = held_out if options.no_refit else _fit(matches, options)
    artifact.card.scores = rounded(scores, _DIGITS)
    artifact.card.rebuild += f" --test-from {options.test_from}" + " --no-refit" * options.no_refit
    return artifact


def _fit(matches: Sequence[Match], options: Namespace) -> Artifact:
    with progress(f"fitting {len(matches):,} matches", 1, always=True) as advance:
        return train_rugby(matches, load_models(), options.seed, options.effort, advance)
