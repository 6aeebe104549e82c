"""What the JSON of the two rugby league vendors has in common."""

from typing import Any, TypeVar

import msgspec

from streams.documents import DocumentError, Report

Item = TypeVar("Item")

MOST_INCIDENTS = 2000


class CamelCase(msgspec.Struct, rename="camel"):
    pass


def usable_items(items: list[Any], shape: type[Item], what: str, report: Report) -> list[Item]:
    """One that is malformed is reported, and costs only itself."""
    if len(items) > MOST_INCIDENTS:
        raise DocumentError(f"it has more than the limit of {MOST_INCIDENTS:,} incidents")
    usable = []
    for item in items:
        try:
            usable.append(msgspec.convert(item, shape, strict=False))
        except msgspec.ValidationError as error:
            report(f"{what} is left out: {error}")
    return usable
