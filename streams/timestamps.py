"""ISO 8601 times as feeds and files give them. One that cannot be read is left unknown."""

from datetime import UTC, datetime


def as_written(stamp: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(stamp or "")
    except ValueError:
        return None


def zoned(moment: datetime) -> datetime:
    """A time with no zone is in UTC, never in that of the machine that reads it."""
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def unix_time_s(stamp: str | None) -> float | None:
    return zoned(moment).timestamp() if (moment := as_written(stamp)) else None
