"""Running endless jobs side by side, and making sure that they stop."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, NoReturn


async def first_to_fail(*jobs: Coroutine[Any, Any, NoReturn]) -> NoReturn:
    """Stops the others, and raises that one's error itself, not a group around it."""
    try:
        async with asyncio.TaskGroup() as tasks:
            for job in jobs:
                tasks.create_task(job)
    except ExceptionGroup as group:
        raise group.exceptions[0] from None
    raise AssertionError("an endless job ended")


@contextmanager
def cancellable() -> Iterator[None]:
    """Both clients use `asyncio.wait_for`, which in Python 3.11 can swallow a cancellation."""
    task = asyncio.current_task()
    assert task is not None
    requests = task.cancelling()
    try:
        yield
    finally:
        if task.cancelling() > requests:
            raise asyncio.CancelledError


@asynccontextmanager
async def in_background(*jobs: Coroutine[Any, Any, object]) -> AsyncIterator[None]:
    """They end with the block, and one that fails ends the block."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(job) for job in jobs]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
