import gzip
import json
import tarfile
from collections import Counter

import msgspec
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.events import MARKER_KINDS, FootballEvent
from engine.play_log import PlayLog
from streams.documents import DocumentError
from streams.espn.summary import is_espn_summary, read_summary

HOME, AWAY = "13", "5"
RUN, PASS, INCOMPLETE, PENALTY, TIMEOUT, KICKOFF, PUNT = 5, 24, 3, 8, 21, 53, 52
RUSHING_TOUCHDOWN, PICK_SIX, END_OF_GAME = 68, 36, 66
STATES = {"STATUS_SCHEDULED": "pre", "STATUS_IN_PROGRESS": "in", "STATUS_DELAYED": "in"}
# ESPN lists the last two-point play twice, with no word of why.
ENDS_A_ROW_EARLY = {"401404157"}


def spot(team, down, distance, yard_line):
    return {"team": {"id": team}, "down": down, "distance": distance, "yardLine": yard_line}


def row(number, type_id=RUN, text="", score=(0, 0), clock="10:00", period=1, **more):
    return {
        "id": f"77{number}",
        "type": {"id": str(type_id)},
        "text": text or f"Snap {number}.",
        "period": {"number": period},
        "clock": {"displayValue": clock},
        "homeScore": score[0],
        "awayScore": score[1],
        "start": spot(HOME, 1, 10, 25),
        "end": spot(HOME, 2, 6, 29),
        "statYardage": 4,
        **more,
    }


def touchdown(number, text, score, **more):
    spots = {"start": spot(HOME, 1, 4, 96), "end": spot(HOME, -1, 10, 100)}
    return row(number, RUSHING_TOUCHDOWN, text, score, scoringPlay=True, **spots, **more)


def summary(rows, status="STATUS_IN_PROGRESS", score=None, slug="nfl", current=(), **more):
    score = score or ((rows[-1]["homeScore"], rows[-1]["awayScore"]) if rows else (0, 0))
    teams = [
        {"id": HOME, "abbreviation": "LV", "location": "Las Vegas", "color": "A5ACAF"},
        {"id": AWAY, "abbreviation": "CLE", "location": "Cleveland", "displayName": "Browns"},
    ]
    state = {"name": status, "state": STATES.get(status, "post")}
    competition = {
        "status": {"type": {**state, "completed": status == "STATUS_FINAL"}},
        "competitors": [
            {"homeAway": side, "team": team, "score": str(points)}
            for side, team, points in zip(("home", "away"), teams, score, strict=True)
        ],
    }
    header = {"id": "77", "season": {"year": 2025, "type": 2}, "league": {"slug": slug}}
    return {
        "header": {**header, "competitions": [competition]},
        "drives": {"previous": [{"plays": rows}], "current": {"plays": list(current)}},
        **more,
    }


def read(document, report=pytest.fail):
    return read_summary(json.dumps(document).encode(), report)


def plays_of(rows, **options):
    return read(summary(rows, **options)).plays


def folded(document):
    return PlayLog(document.events(), league=document.key.league).whole()


def standing(document):
    whole = folded(document)
    return (whole.standing or whole.steps[-1]).standing


def score_of(situation):
    return situation.home_score, situation.away_score


def ball_of(situation):
    return situation.possession, situation.down, situation.distance, situation.yards_to_goal


def test_both_wrappers_give_the_game_and_its_pregame_line():
    lines = [
        {"provider": {"name": "ESPN BET - Live Odds"}, "spread": 20.5, "overUnder": 70},
        {"spread": "OFF"},
        {"spread": -3.5, "overUnder": 41.5},
    ]
    bare = summary([row(1, wallclock="2025-09-05T00:30:57Z")], pickcenter=lines)
    document = read(bare)
    info = document.info
    assert document == read({"gamepackageJSON": bare})
    assert document.key == ("nfl", "77")
    assert (info.spread, info.total, info.home_team) == (3.5, 41.5, "LV")
    assert (info.home_color, info.away_color, info.away_name) == ("#a5acaf", None, "Browns")
    assert document.snapped_at_s == {"771": 1757032257}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(summary([row(1)])).encode()[:-40], "cut off"),
        (b"<html>Bad gateway</html>", "not UTF-8 JSON"),
        (b'{"code": 404}', "no `header`"),
        (b"[]", "not an ESPN game summary"),
        (b'{"x":' + b"[" * 100_000, "cut off"),
        (json.dumps(summary([], slug="nba")).encode(), "'nba'"),
        (json.dumps(summary([row(1)] * 4001)).encode(), "limit of 4000"),
    ],
    ids=["cut", "html", "error", "list", "nested", "sport", "long"],
)
def test_an_unusable_document_is_refused_with_the_cause(content, cause):
    with pytest.raises(DocumentError, match=cause):
        read_summary(content, pytest.fail)


def test_a_summary_saved_with_nan_is_read():
    assert read(summary([row(1)], extra=float("nan"))) == read(summary([row(1)]))


def test_a_summary_is_told_from_other_json():
    assert is_espn_summary(json.dumps(summary([])).encode())
    assert not is_espn_summary(b'{"topic": "gainline/feed/nfl/1", "payload": {}}')
    assert not is_espn_summary(b'{"events": [{"competitors": [{"homeAway": "home"}]}]}')


@pytest.mark.parametrize("status", ["POSTPONED", "CANCELED", "SUSPENDED", "DELAYED", "IN_PROGRESS"])
def test_a_game_that_has_not_begun_on_time_is_delayed(status):
    assert standing(read(summary([], f"STATUS_{status}"))) == "delayed"


def test_the_live_drive_counts_once_and_as_last_listed():
    plays = plays_of([row(1), row(2)], current=[row(2, text="Edited."), row(3)])
    assert [(play.id, play.text) for play in plays[1:]] == [("772", "Edited."), ("773", "Snap 3.")]
    assert len(plays) == 3


def test_a_pick_six_with_no_try_takes_the_kickoffs_score():
    six = row(1, PICK_SIX, "INTERCEPTED, TOUCHDOWN.", (0, 6), scoringPlay=True)
    six["end"] = spot(AWAY, -1, 10, 0)
    kick = row(2, KICKOFF, "", (0, 7), start=spot(AWAY, 0, 0, 65), end=spot(HOME, -1, 65, 35))
    first, second = plays_of([six, kick])
    assert (first.turnover, first.after.phase, first.after.possession) == (True, "try", "away")
    assert (score_of(second.before), second.before.possession) == ((0, 7), "away")
    assert ball_of(second.after) == ("home", 1, 10, 65)


@pytest.mark.parametrize(
    ("text", "attempt", "stated", "points", "phase"),
    [
        ("TOUCHDOWN.", None, 6, 6, "try"),
        ("Pat Kick 4 Yd Run", {"id": 0, "value": 0}, 6, 6, "try"),
        ("TOUCHDOWN. A extra point is GOOD. PENALTY - No Play.", None, 6, 6, "try"),
        ("TOUCHDOWN. A extra point is GOOD.", None, 7, 7, "kickoff"),
        ("TOUCHDOWN. A extra point is GOOD.", None, 6, 7, "kickoff"),
        ("TOUCHDOWN. A extra point is GOOD.", None, 0, 7, "kickoff"),
        ("TOUCHDOWN. A extra point is No Good.", None, 6, 6, "kickoff"),
        ("A 4 Yd Run", {"id": 62, "value": 0}, 6, 6, "kickoff"),
        ("TOUCHDOWN. TWO-POINT. ATTEMPT FAILS.", {"id": 15, "value": 2}, 6, 6, "kickoff"),
    ],
)
def test_a_try_is_folded_in_or_pending(text, attempt, stated, points, phase):
    (play,) = plays_of([touchdown(1, text, (stated, 0), pointAfterAttempt=attempt)])
    assert score_of(play.before) == (0, 0)
    assert (play.after.home_score, play.after.phase) == (points, phase)


def test_a_tying_touchdown_at_zero_is_not_final_until_its_try():
    def game(text, score):
        end = {"period": 4, "clock": "0:00"}
        rows = [row(1, score=(14, 20), period=4, clock="0:05"), touchdown(2, text, score, **end)]
        return read(summary([*rows, row(3, END_OF_GAME, "", score, **end)], "STATUS_FINAL"))

    assert standing(game("TOUCHDOWN.", (20, 20))) == "in_progress"
    assert standing(game("TOUCHDOWN. A extra point is GOOD.", (21, 20))) == "final"


def test_the_end_of_the_game_never_contradicts_the_header():
    rows = [row(1, score=(7, 10), period=4), row(2, END_OF_GAME, score=(7, 10), period=4)]
    assert score_of(plays_of(rows, status="STATUS_FINAL", score=(14, 10))[-1].after) == (14, 10)
    assert standing(read(summary(rows, score=(14, 10)))) == "in_progress"


def test_a_stray_score_is_passed_over_and_a_lasting_one_believed():
    def home_scores(stated):
        rows = [row(number, score=(points, 0)) for number, points in enumerate(stated)]
        return [play.after.home_score for play in plays_of(rows, score=(14, 0))]

    assert home_scores([7, 0, 7, 14, 7, 99, 99, 99]) == [7] * 8
    assert home_scores([7, 14, 14, 14]) == [7, 7, 7, 14]


def test_a_scoring_plays_clock_is_moved_back_to_its_snap():
    def snap_clock_s(earlier):
        rows = [row(1, clock=earlier), touchdown(2, "TOUCHDOWN.", (6, 0), clock="5:00")]
        return plays_of(rows)[1].clock_s

    assert (snap_clock_s("5:40"), snap_clock_s("5:02")) == (304, 302)


@pytest.mark.parametrize("end", [spot(HOME, 4, 2, 60), spot(HOME, 1, 10, 60), spot(AWAY, 1, 2, 60)])
def test_a_failed_fourth_down_hands_the_ball_over_at_once(end):
    failed = row(1, INCOMPLETE, "A pass incomplete.", start=spot(HOME, 4, 2, 60), end=end)
    (play,) = plays_of([{**failed, "statYardage": 0}])
    assert (ball_of(play.after), play.turnover) == (("away", 1, 10, 60), False)


def test_spots_come_from_the_yard_line_and_distances_from_the_line_to_gain():
    start = {**spot(HOME, 4, 5, 35), "yardsToEndzone": 35}
    punt = row(1, PUNT, "A punts 65 yards, Touchback.", start=start, end=spot(AWAY, 1, 5, 100))
    sack = row(2, PASS, start=spot(AWAY, 1, 10, 80), end=spot(AWAY, 1, 10, 88))
    first, second = plays_of([punt, sack])
    assert (ball_of(first.before), ball_of(first.after)) == (
        ("home", 4, 5, 65),
        ("away", 1, 10, 80),
    )
    assert ball_of(second.after) == ("away", 2, 18, 88)


def test_a_missed_field_goal_goes_back_to_the_spot_of_the_kick():
    miss = row(1, 60, start=spot(HOME, 4, 8, 68), end=spot(AWAY, 1, 10, 68), statYardage=50)
    assert ball_of(plays_of([miss])[0].after) == ("away", 1, 10, 60)


def test_offsetting_fouls_keep_both_plays():
    fouls = row(1, PENALTY, "Holding, offsetting - No Play.", end=spot(HOME, 1, 10, 25))
    first, second = plays_of([fouls, row(2)])
    assert (first.kind, second.kind) == ("penalty", "run")
    assert ball_of(first.after) == ball_of(second.before) == ("home", 1, 10, 75)


@pytest.mark.parametrize(
    ("slug", "text", "left"),
    [
        ("nfl", "Timeout #{} by CLV at 10:00.", [2, 1, 0, 0, None, None]),
        ("college-football", "Timeout CLEVLND, clock 10:00", [2, 1, 0, None, None, None]),
    ],
)
def test_five_timeouts_in_a_half_make_the_count_unknown(slug, text, left):
    rows = [row(number, TIMEOUT, text.format(number)) for number in range(1, 6)]
    plays = plays_of([*rows, row(6), row(7, period=3)], slug=slug)
    assert [play.away_timeouts for play in plays] == [*left, 3]
    assert {play.home_timeouts for play in plays} == {3}


def test_a_lost_challenge_costs_a_timeout_and_stoppages_are_not_plays():
    lost = "A runs.Cleveland challenged the spot ruling, and the play was Upheld. (Timeout #1.)"
    stoppages = [row(2, 74), row(3, 75), row(4, 70), row(5, TIMEOUT, "Timeout at 10:00.")]
    plays = plays_of([row(1, text=lost), *stoppages, row(6)])
    assert [(play.id, play.away_timeouts) for play in plays] == [("771", 3), ("776", 2)]


def test_college_timeouts_are_unknown_until_the_feed_shows_one():
    assert plays_of([row(1)], slug="college-football")[0].home_timeouts is None


def test_an_unknown_team_is_reported_and_never_taken_for_the_opponent():
    problems = []
    rows = [row(1, start=spot("99", 1, 10, 25)), row(2, TIMEOUT, "Timeout #1 by LA at 10:00.")]
    plays = read(summary([*rows, row(3, end=spot("99", 1, 10, 40))]), problems.append).plays
    assert [play.id for play in plays] == ["772", "773"]
    assert (plays[1].after.possession, plays[1].home_timeouts, plays[1].away_timeouts) == (
        None,
    ) * 3
    assert ["99" in problems[0], "'LA'" in problems[1]] == [True, True]


def test_an_inserted_play_moves_no_other():
    rows = [row(1, clock="9:00"), row(2, clock="8:00"), row(3, clock="7:30")]
    with_late = plays_of([rows[0], row(999, clock="8:30"), *rows[1:]])
    assert with_late.pop(1).id == "77999"
    assert with_late == plays_of(rows)


def test_college_overtime_has_no_clock_and_names_no_next_possession():
    rows = [touchdown(1, "for a TD, (A KICK)", (7, 0), period=5, clock="0:00")]
    (play,) = plays_of(rows, slug="college-football")
    assert (play.period, play.clock_s, play.after.possession) == (5, None, None)


ODD = st.sampled_from([None, "", "x", "99:99", -1, 0, 1, 4, 7, 53, 68, 100, 10**12, 1.5, [], {}])
PATHS = st.sampled_from(
    [(key,) for key in (*row(1), "scoringPlay", "pointAfterAttempt", "wallclock")]
    + [(side, key) for side in ("start", "end") for key in (*spot(1, 1, 1, 1), "yardsToEndzone")]
    + [("type", "id"), ("period", "number"), ("clock", "displayValue")]
)


@given(st.dictionaries(PATHS, ODD, max_size=4), st.sampled_from(["nfl", "college-football"]))
def test_an_odd_row_costs_only_itself(changes, slug):
    odd = row(2)
    for path in sorted(changes, key=len, reverse=True):
        (odd[path[0]] if len(path) == 2 else odd)[path[-1]] = changes[path]
    document = read(summary([row(1), odd, row(3)], slug=slug), lambda problem: None)
    assert {"771", "773"} <= {play.id for play in document.plays}
    assert_valid(document)


def assert_valid(document):
    events = document.events()
    assert msgspec.json.decode(msgspec.json.encode(events), type=list[FootballEvent]) == events


def unzipped(path):
    return gzip.decompress(path.read_bytes())


def nfl_paths(data):
    return sorted([*data.glob("nfl/espn/summary/*.gz"), *data.glob("nfl/espn/cdn/*.gz")])


def college_contents(data):
    folder = data / "college" / "espn"
    index = pl.read_parquet(folder / "games_index.parquet").filter("usable")
    usable = {f"{game}.json" for game in index["game_id"]}
    for path in sorted(folder.glob("*.tar.xz")):
        with tarfile.open(path, "r|xz") as archive:
            for member in archive:
                if member.name.rpartition("/")[2] in usable:
                    yield archive.extractfile(member).read()


def outcomes(contents):
    """How many games were read, those that are not final, and those that are final too soon."""
    count, unfinished, early = 0, set(), set()
    for content in contents:
        assert is_espn_summary(content)
        document = read_summary(content, lambda problem: None)
        assert_valid(document)
        whole, count = folded(document), count + 1
        if whole.standing and whole.standing.standing == "final":
            assert score_of(whole.standing.after) == score_of(document.status)
            home, away = score_of(document.status)
            for step in whole.steps:
                shown = step.after
                assert shown.home_score <= home, document.key
                assert shown.away_score <= away, document.key
                if step.standing == "final" and shown.lead("home"):
                    assert (shown.lead("home") > 0) == (home > away), document.key
        else:
            unfinished.add(document.key.game)
        last = max(at for at, step in enumerate(whole.steps) if step.play.kind not in MARKER_KINDS)
        if any(step.standing == "final" for step in whole.steps[:last]):
            early.add(document.key.game)
    return count, unfinished, early


def test_every_finished_nfl_game_ends_on_the_headers_score(data):
    assert outcomes(map(unzipped, nfl_paths(data))) == (87, {"401671830"}, set())
    assert (
        standing(read_summary(unzipped(*data.glob("nfl/espn/cdn/20250105*")), pytest.fail))
        == "in_progress"
    )


def test_every_usable_college_game_ends_on_the_headers_score(data):
    count, unfinished, early = outcomes(college_contents(data))
    assert (count, unfinished) == (2293, set())
    assert early == ENDS_A_ROW_EARLY


def test_untrimmed_college_games_and_unplayed_games_are_read(data):
    paths = [*data.glob("college/espn/untouched/*.gz"), *data.glob("feeds/espn/*summary_final*")]
    assert outcomes(map(unzipped, paths)) == (6, set(), set())
    unplayed = [read_summary(unzipped(path), pytest.fail) for path in data.glob("nfl/espn/sch*/*")]
    assert [(standing(game), game.info.postseason) for game in unplayed] == [
        ("scheduled", True)
    ] * 2


def test_a_game_cut_after_any_row_gives_the_same_plays(data):
    for path in nfl_paths(data)[::12] + sorted(data.glob("college/espn/untouched/*.gz"))[::2]:
        whole = json.loads(unzipped(path))
        whole = whole.get("gamepackageJSON", whole)
        rows = [row for drive in whole["drives"]["previous"] for row in drive["plays"]]
        header, encoded = whole["header"], [msgspec.Raw(json.dumps(row)) for row in rows]
        cuts = [
            msgspec.json.encode({"header": header, "drives": {"current": {"plays": encoded[:end]}}})
            for end in range(len(rows) + 1)
        ]
        final = {play.id: play for play in read_summary(cuts[-1], pytest.fail).plays}
        for cut in cuts:
            assert all(play == final[play.id] for play in read_summary(cut, pytest.fail).plays)


def nflverse_facts(snap):
    at_home, kickoff = snap["posteam"] == snap["home_team"], snap["play_type"] == "kickoff"
    score = (snap["posteam_score"], snap["defteam_score"])[:: 1 if at_home else -1]
    if kickoff:
        return ("away" if at_home else "home", None, None, 100 - snap["yardline_100"]), score
    side = "home" if at_home else "away"
    return (side, snap["down"], snap["ydstogo"], snap["yardline_100"]), score


def test_the_situation_before_each_snap_equals_nflverses(data):
    schedule = pl.read_parquet(data / "nfl" / "nflverse_schedules_1999_2026.parquet")
    snaps = pl.read_parquet(data / "nfl" / "nflverse" / "full_layout_2025_weeks01-02.parquet")
    snaps = snaps.filter(pl.col("down").is_not_null() | (pl.col("play_type") == "kickoff"))
    games = snaps.join(schedule.select("game_id", "espn"), on="game_id").partition_by("espn")
    same = Counter()
    for game in games:
        event = int(game["espn"][0])
        content = unzipped(data / "nfl" / "espn" / "summary" / f"{event}.json.gz")
        plays = {play.id: play for play in read_summary(content, pytest.fail).plays}
        for snap in game.iter_rows(named=True):
            if play := plays.get(f"{event}{snap['play_id']:.0f}"):
                seen = ball_of(play.before), score_of(play.before)
                timeouts = snap["home_timeouts_remaining"], snap["away_timeouts_remaining"]
                off_s = abs(play.clock_s - snap["quarter_seconds_remaining"])
                same["situation"] += seen == nflverse_facts(snap)
                same["clock"] += off_s <= 2
                same["timeouts"] += (play.home_timeouts, play.away_timeouts) == timeouts
    assert len(games) == 32
    assert same["situation"] / len(snaps) >= 0.995
    assert same["clock"] / len(snaps) >= 0.99
    assert same["timeouts"] / len(snaps) >= 0.98


def test_rows_that_all_credit_the_wrong_side_are_turned_round(data):
    whole = json.loads(unzipped(nfl_paths(data)[0]))
    clean = read_summary(json.dumps(whole).encode(), pytest.fail)
    drives = whole.get("gamepackageJSON", whole)["drives"]
    for drive in [*drives["previous"], drives.get("current", {})]:
        for row in drive.get("plays", []):
            row["homeScore"], row["awayScore"] = row["awayScore"], row["homeScore"]
    assert read_summary(json.dumps(whole).encode(), pytest.fail) == clean


@pytest.mark.parametrize(
    ("slug", "text", "yard_line", "yards_to_goal"),
    [
        ("college-football", "kickoff for 65 yds for a touchback", 25, 75),
        ("college-football", "kickoff for 65 yds for a touchback", 75, 75),
        ("college-football", "kickoff for 63 yds fair catch at the CLE 2", 98, 75),
        ("college-football", "kickoff for 30 yds fair catch at the CLE 35", 65, 65),
        ("nfl", "kicks 65 yards from LV 35 to end zone, Touchback.", 35, 65),
        ("nfl", "kicks 60 yards from LV 35 to landing zone to end zone, Touchback.", 80, 80),
    ],
)
def test_the_rules_place_a_kickoff_that_is_not_returned(slug, text, yard_line, yards_to_goal):
    spots = {"start": spot(HOME, 0, 0, 35), "end": spot(AWAY, 1, 10, yard_line)}
    [kickoff] = plays_of([row(1, 53, text, **spots)], slug=slug)
    assert ball_of(kickoff.after) == ("away", 1, 10, yards_to_goal)
