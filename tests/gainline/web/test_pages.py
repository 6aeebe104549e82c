"""The pages, in real Chromium."""

import json
import os
import shutil
import subprocess

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from engine.events import Deletion
from engine.wire import encode
from streams.servers import free_port
from tests.conftest import unavailable
from tests.games import at, final, play
from tests.gateway import gateway, incompletion, late_game, touchdown
from tests.served import GAINLINE, eventually, gainline

SIZES = {"phone": (390, 844), "tablet": (1024, 768), "desktop": (1440, 900)}
MARKUP = "<script>window.ran=1</script>"
IMAGE = "</script><img src=x onerror=window.ran=1>"
RULES = "[nfl.swing]\nttl_s = 600\n[cfb.swing]\nttl_s = 3\n"
CHROMIUM_OPTIONS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-gpu",
    # Each window's unseen address bar costs as much as its page.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "MediaRouter",
]
COUNT_CHIMES = """
window.notes = 0;
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (at) { window.notes += 1; start.call(this, at); };
"""
AN_HOUR_LATER = """
const parse = JSON.parse;
JSON.parse = (text) => parse(text, (name, value) => (name === "now_s" ? value + 3600 : value));
"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("GAINLINE_CHROMIUM") or shutil.which("chromium")
    if not program:
        unavailable("chromium is not on the PATH, nor named in $GAINLINE_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_OPTIONS)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "rules.toml").write_text(RULES)
    with gateway("--journal", folder / "games", "--alerts", folder / "rules.toml") as running:
        yield running


@pytest.fixture
def visit(browser):
    """Every page must also raise no error, run no feed's text, and fit its screen."""
    pages, faults = [], []

    def visit(url, size="desktop", tablet=None):
        viewport = dict(zip(("width", "height"), SIZES[size], strict=True))
        page = browser.new_context(viewport=viewport, has_touch=size != "desktop").new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        own = ("http://127.0.0.1", "file:", "data:")
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        if tablet:
            stored = json.dumps(json.dumps({"format": 1, "device": "Booth", **tablet}))
            page.add_init_script(f"localStorage['gainline-tablet'] ??= {stored};{COUNT_CHIMES}")
        page.goto(url)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        assert not page.evaluate("window.ran")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.context.close()
    assert not faults


def hostile_game():
    info, first = late_game()
    return replace(info, home_team="=1+1", away_team=MARKUP), first


@pytest.mark.parametrize("size", SIZES)
def test_a_tablet_chooses_a_game_then_hears_acknowledges_and_loses_an_alert(site, visit, size):
    game = f"nfl/alerts-{size}"
    info, first = hostile_game()
    site.enter(game, replace(info, home_team=f"=1+1 {size}"), first)
    page = visit(f"{site.url}/tablet", size, tablet={"game": None})
    page.get_by_role("button", name=f"{MARKUP} at =1+1 {size}").click()
    page.get_by_role("button", name="Done").click()
    expect(page.locator("#board .home .score")).to_have_text("10")
    expect(page.locator("#sound")).to_have_text("Sound on")

    site.enter(game, touchdown())
    alert = page.locator(".alert")
    expect(alert).to_contain_text(MARKUP)
    expect(page.locator("#board .home .score")).to_have_text("17")
    assert page.evaluate("window.notes") > 0
    assert alert.get_by_role("button").bounding_box()["height"] >= 60
    alert.get_by_role("button").click()
    expect(alert).to_contain_text("Seen")
    operator = visit(f"{site.url}/operator#{game}", size)
    expect(operator.locator("#audience li")).to_contain_text("✓ Booth")

    site.enter(game, incompletion())
    expect(page.locator(".alert.withdrawn")).to_contain_text("Withdrawn")
    expect(page.locator(".alert.seen")).to_have_count(0)
    expect(page.locator("#board .home .score")).to_have_text("10")


def test_a_tablet_says_it_is_offline_then_resumes_with_nothing_missed_or_doubled(site, visit):
    site.enter("nfl/wifi", *late_game())
    page = visit(f"{site.url}/tablet", "tablet", tablet={"game": "nfl/wifi"})
    page.locator("#board .home").click()
    page.context.set_offline(True)
    expect(page.locator("#trouble")).to_contain_text("OFFLINE")
    site.enter("nfl/wifi", touchdown())
    page.context.set_offline(False)
    expect(page.locator(".alert")).to_have_count(1)
    expect(page.locator("#trouble")).to_be_hidden()

    site.stop()
    expect(page.locator("#trouble")).to_contain_text("OFFLINE")
    notes = page.evaluate("window.notes")
    page.locator(".alert button").click()
    expect(page.locator(".alert")).to_contain_text("Sending")
    site.start()
    expect(page.locator("#trouble")).to_be_hidden()
    expect(page.locator(".alert")).to_contain_text("Seen")
    assert page.evaluate("window.notes") == notes
    assert [*site.ask("GET", "/api/games/nfl/wifi/audience")["acknowledged"].values()] == [
        ["Booth"]
    ]
    page.reload()
    expect(page.locator(".alert.seen")).to_have_count(1)


def test_an_alert_is_never_shown_past_its_expiry_whatever_the_tablets_clock(site, visit):
    site.enter("cfb/expiry", *late_game())
    page = visit(f"{site.url}/tablet", "phone", tablet={"game": "cfb/expiry"})
    page.add_init_script("const real = Date.now; Date.now = () => real() - 3600e3;")
    page.reload()
    expect(page.locator("#board .home .score")).to_have_text("10")
    site.enter("cfb/expiry", touchdown())
    eventually(lambda: "expiry" in page.evaluate("localStorage['gainline-inbox'] ?? ''"))
    expect(page.locator(".alert")).to_have_count(0)
    page.reload()
    expect(page.locator("#board .home .score")).to_have_text("17")
    assert page.locator(".alert").count() == 0


def test_a_correction_leaves_the_countdown_and_an_alert_raised_again_sounds_again(site, visit):
    site.enter("nfl/again", *late_game(), touchdown())
    page = visit(f"{site.url}/tablet", "tablet", tablet={"game": "nfl/again"})
    page.locator(".alert button").click()
    expect(page.locator(".alert")).to_contain_text("Seen")
    notes = page.evaluate("window.notes")
    kickoff = play(3, "kickoff", 4, 60, at((17, 10), "home"), at((17, 10), "away", 1, 10, 75))
    site.enter("nfl/again", kickoff, replace(touchdown(), yards=69))
    swing = page.locator(".alert.seen", has_text="69-yard")
    left = swing.locator(".left").evaluate("bar => new DOMMatrix(bar.style.transform).a")
    assert 0.8 < left < 1
    assert page.evaluate("window.notes") == notes

    page.context.set_offline(True)
    site.enter("nfl/again", Deletion(id="3", revision=0), incompletion(), touchdown())
    page.context.set_offline(False)
    expect(page.locator(".alert", has_text="70-yard").get_by_role("button")).to_have_text("Got it")


def test_the_withdrawal_of_an_alert_that_expired_in_a_long_sleep_is_not_shown(site, visit):
    site.enter("nfl/sleep", *late_game(), touchdown())
    page = visit(f"{site.url}/tablet", "tablet", tablet={"game": "nfl/sleep"})
    expect(page.locator(".alert")).to_have_count(1)
    page.add_init_script(AN_HOUR_LATER)
    page.goto(f"{site.url}/healthz")
    site.enter("nfl/sleep", incompletion())
    page.goto(f"{site.url}/tablet")
    expect(page.locator("#board .now")).to_contain_text("3rd & 5")
    assert page.locator(".alert").count() == 0


def test_a_tablet_shows_only_its_side_and_its_kinds(site, visit):
    site.enter("nfl/filter", *late_game(), touchdown())
    page = visit(f"{site.url}/tablet", "tablet", tablet={"game": "nfl/filter"})
    expect(page.locator(".alert")).to_have_count(1)
    page.get_by_role("button", name="Settings").click()
    page.locator("#sides").get_by_text("AWY").click()
    expect(page.locator(".alert")).to_have_count(0)
    page.locator("#sides").get_by_text("HOM").click()
    expect(page.locator(".alert")).to_have_count(1)
    for kind in ("Swing", "Big play", "Surge"):
        page.locator("#kinds").get_by_text(kind).click()
    expect(page.locator(".alert")).to_have_count(0)


@pytest.mark.parametrize("size", SIZES)
def test_the_dashboard_follows_a_game_through_a_correction(site, visit, size):
    game = f"nfl/board-{size}"
    site.enter(game, *hostile_game())
    page = visit(site.url, size)
    page.locator(f'.card[href="#{game}"]').click()
    expect(page.locator("#bug .away h1")).to_have_text(MARKUP)
    expect(page.locator("#next-play")).to_contain_text("First down")
    site.enter(game, touchdown(text=IMAGE))
    expect(page.locator("#key-plays")).to_contain_text(IMAGE)
    expect(page.locator("#field")).to_contain_text("Touchdown")
    expect(page.locator("#big-play")).to_contain_text("70 yd")
    site.enter(game, incompletion())
    expect(page.locator("#bug .home .score")).to_have_text("10")
    expect(page.locator("#decision")).to_contain_text("If it comes to fourth down")
    expect(page.locator("#alerts")).to_contain_text("Withdrawn")
    expect(page.locator("#key-plays")).not_to_contain_text(IMAGE)


def test_the_operator_puts_a_game_on_air_fixes_it_and_the_overlay_follows(site, visit):
    site.enter("nfl/air", *hostile_game())
    overlay, page = visit(f"{site.url}/overlay"), visit(f"{site.url}/operator#nfl/air", "tablet")
    page.get_by_role("button", name="Put on air").click()
    expect(overlay.locator(".team").first).to_have_text(f"{MARKUP}10")
    assert overlay.evaluate("getComputedStyle(document.body).backgroundColor") == "rgba(0, 0, 0, 0)"

    score = page.locator("[data-what=score]")
    score.locator("[name=home_score]").fill("13")
    score.get_by_role("button", name="Fix").click()
    expect(page.locator("#summary")).to_contain_text("Fixed: score")
    expect(overlay.locator(".team").last).to_have_text("=1+113")
    score.get_by_role("button", name="Release").click()
    expect(overlay.locator(".team").last).to_have_text("=1+110")

    by_hand = page.locator("[data-what=situation]")
    for name, value in {
        "clock_s": "1:30",
        "down": "4",
        "distance": "1",
        "yards_to_goal": "20",
    }.items():
        by_hand.locator(f"[name={name}]").fill(value)
    by_hand.get_by_role("button", name="Enter").click()
    expect(overlay.locator(".middle")).to_have_text("Q4 1:30=1+1 4th & 1 at opp 20")
    page.get_by_role("button", name="Blank").click()
    expect(overlay.locator(".strap")).to_have_count(0)
    site.set_output(blank=False)
    expect(overlay.locator(".strap")).to_have_count(1)
    overlay.context.set_offline(True)
    expect(overlay.locator(".strap")).to_have_count(0)


def test_a_rugby_match_is_tapped_in_with_no_feed(site, visit):
    page = visit(f"{site.url}/operator#nfl/yesterday", "tablet")
    expect(page.locator("#game")).to_have_value("nfl/yesterday")
    new = page.locator("#new-game")
    new.locator("[name=league]").select_option("nrl")
    for name, value in {"game": "tapped", "home_team": "Reds", "away_team": "Blues"}.items():
        new.locator(f"[name={name}]").fill(value)
    new.get_by_role("button", name="Create").click()
    field = page.locator("#tackles .field")

    def tap(metres):
        box = field.bounding_box()
        field.click(position={"x": box["width"] * (metres + 8) / 116, "y": box["height"] / 2})

    expect(field).to_be_visible()
    for metres in (20, 31, 44):
        tap(metres)
    expect(page.locator("#summary")).to_contain_text("Reds tackle 3 at own 44")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#summary")).to_contain_text("Reds tackle 2 at own 31")
    page.get_by_role("button", name="Kick", exact=True).click()
    tap(85)
    expect(page.locator("#summary")).to_contain_text("Blues tackle 1 at own 15")
    for key in ("Try", "Conversion"):
        page.get_by_role("button", name=key, exact=True).click()
    expect(page.locator("#summary")).to_contain_text("Reds 0, Blues 6")
    dashboard = visit(f"{site.url}/#nrl/tapped")
    expect(dashboard.locator("#ex-try-set")).to_contain_text("Trained on simulated sets")


def test_taps_beside_a_feed_never_take_back_a_try_that_it_reports_late(site, visit):
    def fed(name, kind, second, home_score, **fields):
        row = {"type": "play", "id": name, "kind": kind, "order": 10_000 + second, "period": 1}
        return row | {"clock_s": 2400 - second, "home_score": home_score, "away_score": 0, **fields}

    site.enter("nrl/beside", fed("tick", "clock", 60, 0))
    dashboard = visit(f"{site.url}/#nrl/beside")
    expect(dashboard.locator("#no-tackles")).to_be_visible()
    expect(dashboard.locator("#field")).to_be_hidden()
    page = visit(f"{site.url}/operator#nrl/beside", "tablet")
    page.locator("#tackles [name=clock_s]").fill("37:00")
    page.locator("#tackles .field").click()
    expect(page.locator("#summary")).to_contain_text("H1 37:00 Home tackle 1")
    expect(page.get_by_role("button", name="Try", exact=True)).to_be_disabled()
    site.enter("nrl/beside", fed("late", "try", 90, 4, team="home"))
    expect(page.locator("#summary")).to_contain_text("Home 4, Away 0H1 37:00")
    expect(dashboard.locator("#field .field")).to_be_visible()


def test_a_report_is_one_file_that_shows_the_same_view(visit, tmp_path):
    events = [*hostile_game(), touchdown(text=f"{IMAGE}<!--"), final(17, 10)]
    lines = (encode({"topic": "gainline/feed/nfl/saved", "payload": each}) for each in events)
    (tmp_path / "game.jsonl").write_bytes(b"\n".join(lines))
    samples = "samples", "--game", "2017020500", "--game", "saved"
    gainline("replay", tmp_path / "game.jsonl", *samples, "--report", tmp_path / "report.html")
    page = visit((tmp_path / "report.html").as_uri())
    page.locator('.card[href="#nfl/saved"]').click()
    expect(page.locator("#key-plays")).to_contain_text(IMAGE)
    page.go_back()
    page.locator('.card[href="#nfl/2017020500"]').click()
    expect(page.locator("#key-plays li")).to_have_count(5)
    expect(page.locator("#punt")).to_contain_text("Simulated tracking")
    expect(page.locator("#bug .score")).to_have_text(["34", "28"])
    page.locator("#key-plays button").first.click()
    expect(page.locator("#bug")).to_contain_text("Looking back")
    page.get_by_role("button", name="Back to the latest").click()
    expect(page.locator("#bug .clock")).to_have_text("Final")


def test_the_demo_shows_a_moving_chart_and_an_alert(visit):
    port = free_port()
    command = [*GAINLINE, "demo", "--embedded", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            url = next(line for line in demo.stdout if line.startswith("Pages:")).split()[1]
            page = visit(url)
            chart = page.locator('.card[href="#nfl/2017020500"] .history')
            first = eventually(lambda: chart.get_attribute("d"))
            expect(chart).not_to_have_attribute("d", first)
            expect(page.locator(".card .alert .tag").first).to_be_visible()
        finally:
            demo.kill()
