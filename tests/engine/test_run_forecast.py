import pytest
from msgspec.structs import replace

from engine.wire import GameKey
from tests.games import KEY, Subscriber, at, info, play

FIRST_DOWN = at((0, 0), "home", 1, 10, 75)
SECOND_DOWN = at((0, 0), "home", 2, 4, 69)


def forecast_after(models, kind="run", after=SECOND_DOWN, yards=6, key=KEY, **game):
    teams = {"home_team": "BAL", "away_team": "MIA"} | game
    events = replace(info(2021), **teams), play(1, kind, 1, 890, FIRST_DOWN, after, yards=yards)
    return Subscriber(models, events, key).latest["run_forecast"]


def test_the_forecast_is_of_the_team_with_the_ball_in_that_season(models):
    runs, forecast = models.runs, forecast_after(models)
    expected = runs.forecast(2, 4, 69, runs.shifts["BAL", 2021])._asdict()
    assert forecast.items() >= (expected | {"team": "home", "fitted_to": "team"}).items()
    assert forecast["mean"] > runs.forecast(2, 4, 69).mean + 0.2
    assert forecast["mean"] != forecast_after(models, season=2020)["mean"]


def test_a_lost_fumble_is_ranked_for_one_team_and_the_next_run_forecast_for_the_other(models):
    runs, forecast = models.runs, forecast_after(models, after=at((0, 0), "away", 1, 10, 31))
    assert forecast["mean"] == runs.forecast(1, 10, 31, runs.shifts["MIA", 2021]).mean
    yards, chances = runs.curve(1, 10, 75, runs.shifts["BAL", 2021]).distribution()
    below, same = chances[: yards.index(6)].sum(), chances[yards.index(6)]
    assert forecast["last_yards"] == 6
    assert forecast["last_percentile"] == pytest.approx(100 * (below + same / 2), abs=0.051)


def test_a_touchdown_run_is_ranked_though_no_run_comes_next(models):
    forecast = forecast_after(models, after=at((6, 0), "home", phase="try"), yards=75)
    assert (forecast["mean"], forecast["fitted_to"]) == (None, None)
    assert forecast["last_percentile"] > 99.5


@pytest.mark.parametrize(("yards", "percentile"), [(-110, 0), (110, 99.9)])
def test_yards_from_beyond_the_field_rank_at_its_ends(models, yards, percentile):
    ranked = forecast_after(models, yards=yards)["last_percentile"]
    assert ranked == pytest.approx(percentile, abs=0.11)


@pytest.mark.parametrize("unranked", [{"kind": "pass"}, {"kind": "kneel"}, {"yards": None}])
def test_only_a_run_of_known_length_is_ranked(models, unranked):
    forecast = forecast_after(models, **unranked)
    assert (forecast["last_yards"], forecast["last_percentile"]) == (None, None)


@pytest.mark.parametrize(
    "game",
    [
        {"season": 2003},
        {"season": 2027},
        {"preseason": True},
        {"home_team": "AFC"},
        {"home_team": "MIA", "away_team": "HOU", "key": GameKey("cfb", "game")},
    ],
)
def test_with_no_earlier_seasons_of_that_team_the_forecast_is_the_leagues(models, game):
    forecast = forecast_after(models, **game)
    assert (forecast["fitted_to"], forecast["mean"]) == (
        "league",
        models.runs.forecast(2, 4, 69).mean,
    )


@pytest.mark.parametrize(("spelt", "club"), [("LAR", "LA"), ("oak", "LV"), ("Chargers", "LAC")])
def test_a_club_is_one_team_however_a_feed_spells_it(models, spelt, club):
    forecast = forecast_after(models, home_team=spelt)
    assert forecast["mean"] == models.runs.forecast(2, 4, 69, models.runs.shifts[club, 2021]).mean
