"""What the Sportradar bridge follows, and at what pace."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from engine.wire import RefusedError, game_key
from models.errors import UserError

API_ROOT = "https://api.sportradar.com"
# A trial key allows one request a second; the rest is room for jitter on the way.
_SPACING_S = {"trial": 1.1, "production": 0.1}


@dataclass(frozen=True)
class SportradarSettings:
    league: str
    # Empty means every game that the stream tells of.
    games: tuple[str, ...] = ()
    access: str = "production"
    base_url: str = API_ROOT
    game_as: str | None = None
    # Three heartbeats.
    silence_s: float = 15
    # Between one game's REST requests: as a rule, and while the stream is down or REST disagrees.
    refresh_s: float = 60
    recheck_s: float = 5
    correction_window_s: float = 1800
    first_retry_s: float = 1
    longest_retry_s: float = 30
    # In place of the access level's own limit.
    between_requests_s: float | None = None

    def __post_init__(self) -> None:
        if self.league not in ("nfl", "cfb"):
            raise UserError("the league must be nfl or cfb")
        if self.access not in _SPACING_S:
            raise UserError("the access level must be trial or production")
        if self.game_as is not None and len(set(self.games)) != 1:
            raise UserError("--game-as needs exactly one game")
        try:
            for game in (*self.games, *([] if self.game_as is None else [self.game_as])):
                game_key(self.league, game)
            address = urlsplit(self.base_url)
        except (RefusedError, ValueError) as error:
            raise UserError(str(error)) from None
        if address.scheme not in ("http", "https") or not address.hostname:
            raise UserError("the base URL must start with https:// or http://")

    @property
    def request_spacing_s(self) -> float:
        given_s = self.between_requests_s
        return _SPACING_S[self.access] if given_s is None else given_s
