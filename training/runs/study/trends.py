"""What goes with good running: teams' shifts, and teams' and runners' shares of outside runs."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from scipy import special, stats

from models.run_curves import Parameters, RunCurves
from models.run_forecast import Shift
from models.run_paper import PAPER_SHIFTS
from models.skew_t import integrated_cdf
from training.runs.likelihood import League
from training.runs.study.goodness import commonest_state, team_p_values

PAPER_SEASONS = [2017, 2018]
MEASURES = ("yards_per_carry", "epa_per_carry", "outside_share")
FEWEST_TEAMS = 8
_PER_CARRY = {
    "runs": pl.len(),
    "yards_per_carry": pl.mean("yards"),
    "epa_per_carry": pl.mean("epa"),
    "outside_share": pl.mean("outside"),
}


def team_tables(
    runs: pl.DataFrame, league: League, shifts: Mapping[str, Shift]
) -> dict[str, pl.DataFrame]:
    curves, state = RunCurves(*league, integrated_cdf), commonest_state(runs)
    p_values, fits, chances = team_p_values(runs, league, shifts), [], []
    for team, shift in shifts.items():
        curve = curves.curve(**state, shift=shift)
        forecast = curve.forecast(state["distance"])
        fits.append(
            {"team": team, **Parameters(*shift)._asdict(), "fit_p": p_values[team]}
            | {name: getattr(forecast, name) for name in ("mean", "loss", "ten_or_more")}
        )
        chances += [(team, *each) for each in zip(*curve.distribution(), strict=True)]
    teams = runs.group_by("team").agg(**_PER_CARRY).join(pl.DataFrame(fits), on="team")
    teams = teams.sort("yards_per_carry", "team", descending=(True, False))
    return {
        "teams": teams,
        "team_distributions": pl.DataFrame(chances, ["team", "yards", "chance"], orient="row"),
        "correlations": _correlations(teams, sorted(runs["season"].unique()) == PAPER_SEASONS),
        "omega_on_outside_log_odds": _slope(teams),
    }


def _correlations(teams: pl.DataFrame, has_paper_seasons: bool) -> pl.DataFrame:
    rows = []
    for index, name in enumerate(Parameters._fields):
        against = {measure: pl.col(measure) for measure in MEASURES}
        if has_paper_seasons:
            printed = {team: shift[index] for team, shift in PAPER_SHIFTS.items()}
            against["paper_shift"] = pl.col("team").replace_strict(printed, default=None)
        for measure, values in against.items():
            pairs = teams.select(name, other=values).drop_nulls()
            rows += [{"shift": name, "against": measure} | each for each in _correlation(pairs)]
    return pl.DataFrame(rows)


def _correlation(pairs: pl.DataFrame) -> Sequence[dict[str, float]]:
    """One row, or none if the pairs are too few or a side never varies."""
    if pairs.height < FEWEST_TEAMS or any(side.n_unique() == 1 for side in pairs):
        return []
    found = stats.pearsonr(*pairs.to_numpy().T)
    return [{"count": pairs.height, "r": float(found.statistic), "p": float(found.pvalue)}]


def _slope(teams: pl.DataFrame) -> pl.DataFrame:
    mixed = teams.filter(pl.col("outside_share").is_between(0, 1, closed="none"))
    if not _correlation(mixed.select("outside_share", "omega")):
        return pl.DataFrame()
    line = stats.linregress(special.logit(mixed["outside_share"].to_numpy()), mixed["omega"])
    return pl.DataFrame({"slope": line.slope, "standard_error": line.stderr, "p": line.pvalue})


def runner_tables(runs: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Each team's busiest runner. As in the paper, the one who most bends the line is marked."""
    runners = (
        runs.drop_nulls("runner_id")
        .group_by("team", "runner_id")
        .agg(pl.last("runner"), **_PER_CARRY)
        .sort("team", "runs", "runner_id")
        .unique("team", keep="last", maintain_order=True)
        .drop("runner_id")
    )
    trend = "outside_share", "yards_per_carry"
    if not (of_all := _correlation(runners.select(trend))):
        return {}
    distances = cooks_distances(runners.select(trend))
    runners = runners.with_columns(
        outlier=(distances == distances.max()) & (distances > 4 / runners.height)
    )
    of_the_rest = _correlation(runners.filter(~pl.col("outlier")).select(trend))
    rows = [{"runners": "all"} | each for each in of_all]
    rows += [{"runners": "without the outlier"} | each for each in of_the_rest]
    return {"runners": runners, "runner_trend": pl.DataFrame(rows)}


def cooks_distances(points: pl.DataFrame) -> pl.Series:
    x, y = (column - column.mean() for column in points.to_numpy().T)
    leverage = 1 / len(x) + x**2 / (x @ x)
    misses = y - x * (x @ y) / (x @ x)
    variance = misses @ misses / (len(x) - 2)
    return pl.Series(np.asarray(misses**2 / (2 * variance) * leverage / (1 - leverage) ** 2))
