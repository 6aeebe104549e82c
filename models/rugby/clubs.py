"""One key for each club, so that every feed's spelling of it finds the same embedding."""

from functools import lru_cache

from models.team_names import team_key


@lru_cache(maxsize=4096)
def club(name: str) -> str:
    return team_key("nrl", name)
