"""Running endless jobs side by side."""

import asyncio
from collections.abc import Coroutine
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
