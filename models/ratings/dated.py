"""Ratings as they stood after each week, and the prior that they give a game on a later day."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.artifacts import Artifact, ArtifactError
from models.ratings.days import date_of, day_of, opening_day, season_of, week_of
from models.rounding import rounded
from models.team_names import keys_in_feed

LEAGUES = ("nfl", "cfb", "nrl")
FORMAT = 1
UNITS_PER_POINT = 20
# Sources date one game by UTC or by the local day, so yesterday's result could be this game's own.
_LEAST_AGE_DAYS = 2
# Older ratings than this say too little to pass for a prior.
_MOST_AGE_DAYS = 3 * 365
_MOST_MARGIN = 70


class Fixture(NamedTuple):
    """What is known of a game before it begins. The fields are those of a `game` event."""

    home_team: str
    away_team: str
    season: int
    date: str | None = None
    week: int | None = None
    postseason: bool = False
    neutral_site: bool = False
    home_name: str | None = None
    away_name: str | None = None


class TeamRating(NamedTuple):
    """Points a game better than an average team, on neutral ground. Higher is always better."""

    overall: float
    offence: float
    defence: float


class Prior(NamedTuple):
    home_margin: float
    home: TeamRating
    away: TeamRating
    # The date of the latest game that the ratings have seen.
    through: str


class _Faded(NamedTuple):
    """Every team's figures on one day."""

    through: int
    home_advantage: float
    strength: NDArray[np.float64]
    scoring: NDArray[np.float64]

    def rating(self, team: int) -> TeamRating:
        strength, scoring = self.strength[team], self.scoring[team]
        offence, defence = _rounded((strength + scoring) / 2), _rounded((strength - scoring) / 2)
        return TeamRating(_rounded(offence + defence), offence, defence)


def artifact_name(league: str) -> str:
    return f"ratings_{league}"


def usual_level(established: NDArray[np.bool_], newcomer_points: float) -> NDArray[np.float64]:
    """What a rating fades to. A college that only visits the top division is far below average."""
    return np.where(established, 0.0, newcomer_points)


class DatedRatings:
    def __init__(self, artifact: Artifact) -> None:
        self.card = card = artifact.card
        if card.format != FORMAT:
            raise ArtifactError(f"it has format {card.format}; this release reads {FORMAT}")
        self.league = card.name.removeprefix(artifact_name(""))
        self.tables = tables = artifact.arrays(f"{card.name}.npz")
        self._column = {team: index for index, team in enumerate(tables["teams"].tolist())}
        self._days: NDArray[Any] = tables["days"]
        self.prior = lru_cache(maxsize=1024)(self._prior)

    @property
    def through(self) -> str:
        return date_of(int(self._days[-1]))

    def earliest_day(self, game: Fixture) -> int:
        """The game's day, or else one that it cannot be before. A date out of season is ignored."""
        if game.date and season_of(self.league, day := day_of(game.date)) == game.season:
            return day
        seasons, weeks, first_days = self.tables["weeks"].T
        # Sources number play-off weeks in different ways, but all follow the last regular one.
        begun = (seasons == game.season) & (game.postseason | (weeks <= (game.week or 1)))
        return int(first_days[begun].max(initial=opening_day(self.league, game.season)))

    def _prior(self, game: Fixture) -> Prior | None:
        """None if either team had no rating by then, or the ratings had grown too old."""
        if (then := self._on(self.earliest_day(game))) is None:
            return None
        home = self._find(game.home_team, game.home_name, then.through)
        away = self._find(game.away_team, game.away_name, then.through)
        if home is None or away is None or home == away:
            return None
        margin = then.strength[home] - then.strength[away]
        margin += then.home_advantage * (not game.neutral_site)
        return Prior(
            _rounded(np.clip(margin, -_MOST_MARGIN, _MOST_MARGIN)),
            then.rating(home),
            then.rating(away),
            date_of(then.through),
        )

    def after(self, day: int, keys: Iterable[str]) -> tuple[str | None, dict[str, TeamRating]]:
        """The date of the last result seen, and those teams' ratings, after that day's week."""
        seen = self._days[week_of(day) >= np.array([*map(week_of, self._days.tolist())])]
        if (then := self._on(max([day, *seen[-1:].tolist()]) + _LEAST_AGE_DAYS)) is None:
            return None, {}
        columns = {key: self._find(key, None, then.through) for key in keys}
        rated = {key: then.rating(team) for key, team in columns.items() if team is not None}
        return date_of(then.through), rated

    def _on(self, day: int) -> _Faded | None:
        tables = self.tables
        row = int(np.searchsorted(self._days, day - _LEAST_AGE_DAYS, side="right")) - 1
        if row < 0 or day - (through := int(self._days[row])) > _MOST_AGE_DAYS:
            return None
        # Each row ends with the figure that all teams share: the home advantage, or the mean total.
        margins, totals = (tables[name][row] / UNITS_PER_POINT for name in ("margins", "totals"))
        established = tables["established_days"] <= through
        kept = 0.5 ** ((day - through) / float(tables["half_life_days"]))
        usual = usual_level(established, float(tables["newcomer_points"]))
        strength, scoring = usual + kept * (margins[:-1] - usual), kept * totals[:-1]
        peers = established if established.any() else tables["first_days"] <= through
        strength, scoring = strength - strength[peers].mean(), scoring - scoring[peers].mean()
        return _Faded(through, float(margins[-1]), strength, scoring)

    def _find(self, code: str, full_name: str | None, through: int) -> int | None:
        for key in keys_in_feed(self.league, code, full_name):
            if (column := self._column.get(key)) is not None:
                return column if self.tables["first_days"][column] <= through else None
        return None


def try_ratings(ratings: DatedRatings) -> None:
    """Runs a user's ratings once, so that wrong ones are refused before any game needs them."""
    tables, teams = ratings.tables, ratings.tables["teams"].tolist()
    days, shape = tables["days"], (len(tables["days"]), len(teams) + 1)
    shaped = tables["margins"].shape == tables["totals"].shape == shape
    dated = tables["first_days"].shape == tables["established_days"].shape == (len(teams),)
    figures = (tables[name] for name in ("margins", "totals", "newcomer_points"))
    sound = all(np.isfinite(each).all() for each in figures) and tables["half_life_days"] > 0
    if not (shaped and dated and sound and (np.diff(days) >= 0).all()):
        raise ArtifactError("its tables do not fit together")
    day = int(days[-1]) + _LEAST_AGE_DAYS
    ratings.prior(Fixture(teams[0], teams[1], season_of(ratings.league, day), date_of(day)))
    ratings.earliest_day(Fixture(teams[0], teams[1], season_of(ratings.league, day)))


def _rounded(points: float) -> float:
    return rounded(float(points), 1)
