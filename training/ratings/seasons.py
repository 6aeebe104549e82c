"""A table of results as seasons, each with its teams numbered and its statistics as arrays."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import polars as pl

from models.errors import UserError
from models.ratings.complementary import Rows, rows_of
from models.ratings.days import week_of
from models.ratings.pairings import Floats, Ints, Pairings
from models.ratings.statistics import TURNOVER_RATE
from replay.results.layout import SIDES, statistics_in

# Every division of college football together has under 900 teams.
MOST_TEAMS = 1500
_AFTER_THE_LAST_WEEK = 100
# For sources that cannot tell the offence's points from the defence's, or that have only those.
_STAND_INS = {
    "points": "score",
    "score": "summed_score",
    "non_scoring_turnovers": "turnovers",
    TURNOVER_RATE: "turnovers_per_possession",
}


class Season:
    def __init__(self, fixtures: pl.DataFrame) -> None:
        self.league: str | None = fixtures["league"][0]
        self.year: int | None = fixtures["season"][0]
        sides = [fixtures.select(key=f"{side}_key", name=f"{side}_name") for side in SIDES]
        teams = pl.concat(sides).unique("key", keep="last").sort("key")
        if teams.height > MOST_TEAMS:
            raise UserError(f"a season has {teams.height:,} teams; the limit is {MOST_TEAMS:,}")
        self.keys: list[str] = teams["key"].to_list()
        self.names: list[str] = teams["name"].to_list()
        figures = [f"home_{name}" for name in ("score", *statistics_in(fixtures))]
        self.results = fixtures.filter(pl.any_horizontal(pl.col({*figures}).is_not_null()))
        self.statistics = statistics_in(self.results)
        numbers = pl.col("home_key", "away_key").cast(pl.Enum(self.keys)).to_physical()
        self.games = Pairings(
            teams.height,
            self.results.select(numbers).to_numpy().astype(np.int64),
            self.results["neutral"].fill_null(False).to_numpy(),
        )

    def has(self, statistic: str) -> bool:
        return self.stored_as(statistic) in self.statistics

    def values(self, statistic: str) -> Floats:
        """NaN for a game that lacks it."""
        if self.results.is_empty():
            return np.empty((0, 2))
        if not self.has(statistic):
            of_year = f" for {self.year}" if self.year else ""
            raise UserError(
                f"the files have no {statistic}{of_year}. They have: {', '.join(self.statistics)}"
            )
        return self.results.select(f"{s}_{self.stored_as(statistic)}" for s in SIDES).to_numpy()

    def with_all(self, statistics: Iterable[str]) -> tuple[Ints, dict[str, Floats]]:
        """The games that lack none of them, and their values."""
        values = {name: self.values(name) for name in statistics}
        whole = np.flatnonzero(np.isfinite(np.hstack(list(values.values()))).all(axis=1))
        return whole, {name: each[whole] for name, each in values.items()}

    def rows(self, response: str, features: Sequence[str]) -> Rows:
        return rows_of(self.games, self.values(response), [self.values(name) for name in features])

    def weeks(self) -> Ints:
        """Each game's week, from 1. By date if all have one, which puts postponed games right."""
        results = self.results
        if results["day"].count() == results.height:
            weeks = np.array([week_of(day) for day in results["day"]])
            return np.array(weeks - weeks.min() + 1)
        late = _AFTER_THE_LAST_WEEK * pl.col("postseason").fill_null(False)
        numbered = results.select(pl.col("week") + late).to_series()
        if numbered.has_nulls():
            raise UserError("this study needs a date, or else a week, for every game")
        return numbered.to_numpy()

    def stored_as(self, statistic: str) -> str:
        return statistic if statistic in self.statistics else _STAND_INS.get(statistic, statistic)


def of_one_league(games: pl.DataFrame) -> pl.DataFrame:
    if len(leagues := games["league"].fill_null("another league").unique().sort()) > 1:
        raise UserError(f"the files hold games of {' and '.join(leagues)}. Give --league")
    return games


def played_seasons(games: pl.DataFrame) -> Iterator[Season]:
    seasons = of_one_league(games).sort("season", maintain_order=True).partition_by("season")
    return (season for season in map(Season, seasons) if season.results.height)


def latest_season(games: pl.DataFrame, year: int | None = None) -> Season:
    """That year's, or the last with a result, or else the last."""
    played = of_one_league(games).drop_nulls("home_score")
    chosen = year or (played if played.height else games)["season"].max()
    if (fixtures := games.filter(pl.col("season").eq_missing(chosen))).is_empty():
        raise UserError(f"the files hold no game of the season {year}")
    return Season(fixtures)
