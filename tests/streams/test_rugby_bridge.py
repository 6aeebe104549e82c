"""The bridge, against local servers that stand in for nrl.com and Champion Data."""

import json
from collections import defaultdict

import pytest
from aiohttp import web

from models.errors import UserError
from streams.rugby.bridge import RugbySettings, follow_rugby
from streams.rugby.champion_data import read_champion_data
from streams.rugby.match_centre import read_match_centre
from tests.espn_server import serving
from tests.games import Subscriber, timeline
from tests.rugby import champion_data, match_centre, rugby_site

POLL_S = 0.0002


async def followed(source, handler=None, **settings):
    sent = defaultdict(list)

    async def send(key, events):
        sent[key] += events

    async with serving(handler or rugby_site()) as url:
        await follow_rugby(RugbySettings(source, base_url=url, poll_s=POLL_S, **settings), send)
    return sent


@pytest.mark.parametrize(
    ("source", "settings", "whole"),
    [
        ("nrl", {"games": ("melbourne storm",)}, read_match_centre(match_centre(), print)),
        ("champion-data", {"competition": 12345}, read_champion_data(champion_data(), print)),
        ("champion-data", {"games": ("123450101",)}, read_champion_data(champion_data(), print)),
    ],
)
async def test_a_match_polled_through_faults_ends_as_if_read_once(models, source, settings, whole):
    [(key, events)] = (await followed(source, **settings)).items()
    live, once = (Subscriber(models, each, key) for each in (events, whole.events()))
    assert key == whole.key
    assert timeline(live.stream) == timeline(once.stream)
    on_air = [u["home_score"] for u in live.stream if u["signal"] == "state" and u["current"]]
    assert on_air == sorted(on_air)
    assert set(on_air) == {0, 4, 6, 8}
    assert live.state["status"] == "final"


async def test_a_whole_round_is_followed_though_one_page_is_missing():
    assert [key.game for key in sorted(await followed("nrl"))] == ["20251110110", "20251110120"]


@pytest.mark.parametrize(
    ("source", "settings", "reason"),
    [
        ("nrl", {"games": ("Sharks",)}, r"20251110110 \(Storm v Eels\)"),
        ("champion-data", {}, "--competition"),
        ("champion-data", {"games": ("999990101",)}, "HTTP 404"),
        ("champion-data", {"competition": 12345, "round": 40}, "no match"),
    ],
)
async def test_what_cannot_be_followed_is_named(source, settings, reason):
    with pytest.raises(UserError, match=reason):
        await followed(source, **settings)


async def test_a_site_that_always_redirects_to_a_sign_in_is_given_up():
    async def sign_in(request):
        return web.Response(status=302, headers={"Location": "/account/login"})

    with pytest.raises(UserError, match="HTTP 302"):
        await followed("nrl", sign_in)


async def test_a_fixture_with_a_broken_address_costs_only_itself():
    site = rugby_site()

    async def with_a_broken_fixture(request):
        response = await site(request)
        if request.path.endswith("draw/data") and response.status == 200:
            fixtures = json.loads(response.body)["fixtures"]
            return web.json_response({"fixtures": [{"matchCentreUrl": "http://["}, *fixtures]})
        return response

    assert len(await followed("nrl", with_a_broken_fixture)) == 2
