import pytest
from msgspec.structs import replace

from engine.events import GameInfo
from models.ratings.dated import Fixture
from models.ratings.days import day_of
from tests.games import Subscriber, at, play, super_bowl

GAME = {"revision": 0, "home_team": "BUF", "away_team": "CAR", "season": 2024}
SNAP = play(1, "run", 1, 900, at((0, 0), "home", 1, 10, 75), at((0, 0), "home", 2, 7, 72), yards=3)


def latest(models, **fields):
    return Subscriber(models, [GameInfo(**GAME | fields), SNAP]).latest


@pytest.mark.parametrize(
    ("fields", "prior"),
    [
        ({"spread": -3.0}, "spread"),
        ({}, "ratings"),
        ({"away_team": "XYZ"}, "none"),
        ({"preseason": True}, "none"),
        ({"season": 1990}, "none"),
        ({"season": 2060}, "none"),
    ],
)
def test_the_forecast_says_which_prior_it_used(models, fields, prior):
    assert latest(models, **fields)["win_probability"]["prior"] == prior


def test_the_rated_margin_stands_in_for_a_spread(models):
    rated = latest(models, date="2024-12-01")
    margin = rated["form"]["rated_margin"]
    assert margin > 7
    assert (
        rated["win_probability"]["home"] == latest(models, spread=margin)["win_probability"]["home"]
    )


def test_a_broadcaster_can_keep_betting_lines_out(models):
    hidden = latest(models.without_lines(), spread=-9.0, total=60.0)
    for signal in ("win_probability", "scoreline"):
        assert hidden[signal] | {"times": 0} == latest(models)[signal] | {"times": 0}
    assert not any(update.get("spread") for update in hidden.values())


@pytest.mark.parametrize(
    ("fields", "through"),
    [
        ({"date": "2024-12-01"}, "2024-11-25"),
        # Monday night's game, dated by UTC, must not see its own result.
        ({"date": "2024-11-26"}, "2024-11-18"),
        ({"week": 13}, "2024-11-25"),
        ({}, "2024-02-11"),
        ({"date": "2025-12-01"}, "2024-02-11"),
    ],
)
def test_a_game_sees_only_results_from_before_it(models, fields, through):
    assert latest(models, **fields)["form"]["rated_through"] == through


def test_ratings_fade_by_their_half_life(models):
    ratings = models.ratings["nfl"]
    spring, summer = (ratings.after(day_of(day), ["SF"])[1] for day in ("2024-02-20", "2024-08-30"))
    kept = 0.5 ** (192 / ratings.card.settings["half_life_days"])
    assert summer["SF"].overall == pytest.approx(kept * spring["SF"].overall, abs=0.2)


def test_a_code_that_two_colleges_share_is_settled_by_the_name(models):
    def prior(name):
        return models.ratings["cfb"].prior(Fixture("MIA", "ALA", 2023, home_name=name))

    assert prior("Miami Hurricanes") != prior("Miami (OH) RedHawks")
    assert prior("Miami Tech Owls") is None


def test_form_tallies_super_bowl_li(models):
    game = super_bowl()
    form = Subscriber(models, [replace(game.info, spread=None), *game.plays]).latest["form"]
    # Atlanta, at home: 104 yards in 18 rushes, and a touchdown off each of two turnovers.
    assert (form["home"]["yards_per_rush"], form["home"]["points_off_turnovers"]) == (5.8, 14)
    assert (form["away"]["yards_per_rush"], form["away"]["points_off_turnovers"]) == (4.2, 8)
    assert form["rated_through"] == "2017-01-22"
