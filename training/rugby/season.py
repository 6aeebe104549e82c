"""Rugby-Bot's views of a season: DVOA, and what sides do with the last tackle.

DVOA = 100 * mean over play-the-balls of (try in this set - exTrySet), less the league's mean. An
attack's exTrySet is an average attack's against that defence, and a defence's the other way round.
"""

from collections.abc import Sequence

import polars as pl

from models.rugby.grids import CONVERSION_VALUE
from models.rugby.model import RugbyModel
from models.rugby.scenes import CHOICES, LAST_TACKLE, TRY_POINTS
from training.rugby.examples import NO_LABEL, tackle_examples
from training.rugby.matches import Match

# By the metres from the attack's own line at which each begins.
ZONES = {"own 25": 0, "own half": 25, "their half": 50, "their 25": 75}
RED_ZONE = "inside 20"
LAST_TACKLE_ZONES = {"own half": 0, "50 to 20 out": 50, RED_ZONE: 80}
_PLAY = {
    **dict.fromkeys(("team", "opponent", "choice"), str),
    **dict.fromkeys(("season", "round", "tackle", "points"), int),
    **dict.fromkeys(("x", "try", "average_attack", "average_defence"), float),
    **dict.fromkeys((f"usual_{choice}" for choice in CHOICES), float),
}


def play_table(matches: Sequence[Match], model: RugbyModel) -> pl.DataFrame:
    """One row a play-the-ball. `attack` and `defence` are its part in each side's DVOA."""
    plays = pl.concat(_plays(match, model) for match in matches)
    over = {
        side: 100 * (pl.col("try") - pl.col(f"average_{side}")) for side in ("attack", "defence")
    }
    return plays.with_columns(
        **{side: value - value.mean().over("season") for side, value in over.items()}
    )


def _plays(match: Match, model: RugbyModel) -> pl.DataFrame:
    examples, week = list(tackle_examples(match)), match.setup.info and match.setup.info.week
    averages = [model.with_average_sides(each.scene) for each in examples]
    forecasts = model.tackles(scene for pair in averages for scene in pair)
    usual = model.choices(each.scene for each in examples if each.scene.tackle == LAST_TACKLE)
    rows = [
        (
            *(
                scene.team,
                scene.opponent,
                None if each.choice == NO_LABEL else CHOICES[each.choice],
            ),
            *(match.season, week, scene.tackle, each.set_points, scene.x, float(each.try_in_set)),
            *(forecasts[average].try_in_set for average in pair),
            *usual.get(scene, [None] * len(CHOICES)),
        )
        for each, pair in zip(examples, averages, strict=True)
        for scene in [each.scene]
    ]
    return pl.DataFrame(rows, _PLAY, orient="row")


def dvoa(plays: pl.DataFrame, *by: str) -> pl.DataFrame:
    """For each team. A good attack's is positive, and a good defence's negative."""
    attacks = plays.group_by("team", *by).agg(plays=pl.len(), offence=pl.col("attack").mean())
    defences = plays.group_by(pl.col("opponent").alias("team"), *by).agg(
        plays_against=pl.len(), defence=pl.col("defence").mean()
    )
    both = attacks.join(defences, ["team", *by], "full", coalesce=True, nulls_equal=True)
    return both.with_columns(
        pl.col("plays", "plays_against").fill_null(0), dvoa=pl.col("offence") - pl.col("defence")
    ).sort("team", *by)


def ladder(matches: Sequence[Match], plays: pl.DataFrame) -> pl.DataFrame:
    """The paper's Table 1: results beside DVOA, best first."""
    results = pl.DataFrame(
        [
            (
                team,
                *(match.finished and so for so in (own > other, own == other, own < other)),
                own,
                other,
            )
            for match in matches
            if (info := match.setup.info)
            for team, own, other in (
                (info.home_team, match.home_score, match.away_score),
                (info.away_team, match.away_score, match.home_score),
            )
        ],
        ["team", "won", "drawn", "lost", "points_for", "points_against"],
        orient="row",
    )
    table = results.group_by("team").sum().join(dvoa(plays).drop("plays_against"), "team")
    return table.sort("dvoa", "team", descending=[True, False], nulls_last=True)


def by_round(plays: pl.DataFrame) -> pl.DataFrame:
    """With each side's DVOA over all the rounds so far."""

    def so_far(side: str, count: str) -> pl.Expr:
        total = (pl.col(side).fill_null(0) * pl.col(count)).cum_sum()
        return (total / pl.col(count).cum_sum()).over("team").fill_nan(None)

    return dvoa(plays.drop_nulls("round"), "season", "round").with_columns(
        offence_so_far=so_far("offence", "plays"), defence_so_far=so_far("defence", "plays_against")
    )


def by_zone(plays: pl.DataFrame) -> pl.DataFrame:
    """A zone is named from the attack's side, for a defence too. Each has a mean of 0."""
    sides = pl.col("attack", "defence")
    zoned = plays.with_columns(zone=_zone(ZONES))
    return dvoa(zoned.with_columns(sides - sides.mean().over("zone")), "zone")


def last_tackle_choices(plays: pl.DataFrame) -> pl.DataFrame:
    """The paper's Table 2, in each zone: how often each choice is made, and the set's points."""
    last = _last_tackles(plays).with_columns(pl.col("choice").fill_null("unknown"))
    table = last.group_by("zone", "choice").agg(plays=pl.len(), points=pl.col("points").mean())
    share = pl.col("plays") / pl.col("plays").sum().over("zone")
    return table.select("zone", "choice", "plays", share.alias("share"), "points").sort(
        "zone", pl.col("choice").cast(pl.Enum([*CHOICES, "unknown"]))
    )


def last_tackle_teams(plays: pl.DataFrame) -> pl.DataFrame:
    """The paper's Table 3, inside the 20. Expected points are an average attack's, from tries."""
    expected = pl.col("average_attack") * (TRY_POINTS + CONVERSION_VALUE)
    table = (
        _last_tackles(plays)
        .filter(zone=RED_ZONE)
        .group_by("team")
        .agg(
            plays=pl.len(),
            run_share=(pl.col("choice") == "run").mean(),
            usual_run_share=pl.col("usual_run").mean(),
            points=pl.col("points").mean(),
            points_over_expected=(pl.col("points") - expected).mean(),
        )
    )
    return table.sort("points_over_expected", "team", descending=[True, False])


def _last_tackles(plays: pl.DataFrame) -> pl.DataFrame:
    return plays.filter(tackle=LAST_TACKLE).with_columns(zone=_zone(LAST_TACKLE_ZONES))


def _zone(zones: dict[str, int]) -> pl.Expr:
    index = pl.sum_horizontal(pl.col("x") >= start_x for start_x in zones.values()) - 1
    return index.replace_strict(dict(enumerate(zones)), return_dtype=pl.Enum(list(zones)))
