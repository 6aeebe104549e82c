"""Shares a large job's parts among the machine's cores. The results keep their order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from models.bundle import Models, load_models

Part = TypeVar("Part")
Result = TypeVar("Result")

# A process takes about as long to start as this many plays take to score, and about 200 MB.
_PLAYS_TO_START = 3000
_MOST_PROCESSES = 8


class ModelSource(NamedTuple):
    """What another process needs to load the same models."""

    folder: Path | None
    no_spread: bool = False


@cache
def models_from(source: ModelSource) -> Models:
    return load_models(source.folder).without_lines(source.no_spread)


def processes_for(plays: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(min(cores or 1, plays // _PLAYS_TO_START, _MOST_PROCESSES), 1)


def in_order(
    work: Callable[[Part], Result], parts: Iterable[Part], processes: int
) -> Iterator[Result]:
    """Only a few parts are read ahead, so memory does not grow with their number."""
    if processes == 1:
        yield from map(work, parts)
        return
    # polars has threads, which a forked process would find locked.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _follow_parent)
    pending: deque[Future[Result]] = deque()
    try:
        for part in parts:
            pending.append(pool.submit(work, part))
            if len(pending) > 2 * processes:
                yield pending.popleft().result()
        yield from (each.result() for each in pending)
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Ctrl-C is the parent's to handle. If it is killed, this process must not wait for ever."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def leave_with_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
