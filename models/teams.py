"""NFL clubs that sources spell in more than one way."""

_ALIASES = {
    "ARZ": "ARI",
    "BLT": "BAL",
    "CLV": "CLE",
    "HST": "HOU",
    "JAC": "JAX",
    "LAR": "LA",
    "SL": "LA",
    "STL": "LA",
    "OAK": "LV",
    "SD": "LAC",
    "WSH": "WAS",
}


def franchise(code: str) -> str:
    upper = code.upper()
    return _ALIASES.get(upper, upper)
