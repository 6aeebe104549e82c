"""The four kinds of rugby league file."""

import csv
import gzip
import io
import json
from itertools import pairwise

import pytest

from engine.rugby.rules import elapsed_s
from replay.files import InputError
from replay.formats import read_path
from tests.games import Subscriber
from tests.rugby import ALWAYS, REAL_TACKLES, SCORES, champion_data, documented_table, match_centre


def read(path, problems=None):
    report = pytest.fail if problems is None else problems.append
    return [each.load() for _, listed in read_path(path, (), report) for each in listed]


def saved(tmp_path, content, name="match"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


def final(match):
    return match.status.status, match.status.home_score, match.status.away_score


@pytest.mark.parametrize("document", [champion_data, match_centre])
def test_a_score_flow_gives_a_forecast_each_minute_and_no_ex_try_set(models, tmp_path, document):
    [match] = read(saved(tmp_path, document()))
    assert final(match) == ("final", 8, 5)
    stream = Subscriber(models, match.events(), match.key).stream
    assert {update["signal"] for update in stream} == ALWAYS
    chances = [u for u in stream if u["signal"] == "win_probability" and u["play"]]
    times_s = [elapsed_s(u["period"], u["clock_s"]) for u in chances]
    assert max(later - earlier for earlier, later in pairwise([0, *times_s, 4800])) == 60
    assert {update["prior"] for update in chances} == {"ratings"}


@pytest.mark.parametrize("document", [champion_data, match_centre])
def test_a_match_under_way_holds_the_first_plays_of_the_finished_one(tmp_path, document):
    [whole] = read(saved(tmp_path, document()))
    for match_s in (0, 330, 2400, 2705, 4799):
        [part] = read(saved(tmp_path, document(match_s)))
        assert part.plays == whole.plays[: len(part.plays)]
        assert part.status.status == ("in_progress" if match_s else "scheduled")


def test_scores_out_of_order_are_sorted_and_a_bad_line_costs_only_itself(tmp_path):
    lines = [champion_data(), champion_data()[:400], champion_data(match_id=7, scores=SCORES[::-1])]
    problems = []
    first, second = read(saved(tmp_path, b"\r\n".join(lines)), problems)
    assert (second.key.game, second.plays) == ("7", first.plays)
    assert len(problems) == 1
    assert "line 2" in problems[0]


def test_real_score_flows_end_on_the_official_totals(data):
    path = data / "rugby/championdata/nrl_2023.jsonl.gz"
    lines = gzip.decompress(path.read_bytes()).splitlines()
    for match, line in zip(read(path), lines, strict=True):
        stats = json.loads(line)["matchStats"]
        totals = {team["squadId"]: team["score"] for team in stats["teamStats"]["team"]}
        official = [totals[stats["matchInfo"][f"{side}SquadId"]] for side in ("home", "away")]
        assert [match.plays[-1].home_score, match.plays[-1].away_score] == official


def test_a_real_match_centre_document_ends_on_its_score(data):
    [centre] = read(next((data / "rugby/nrlcom").glob("raw_*")))
    assert final(centre) == ("final", 30, 8)
    assert (centre.info.home_team, centre.plays[-1].home_score) == ("Raiders", 30)


def test_the_league_export_has_its_tries_put_back(data):
    [match] = read(data / REAL_TACKLES)
    kinds = [play.kind for play in match.plays]
    assert (final(match), kinds.count("tackle"), kinds.count("try")) == (("final", 36, 6), 279, 7)
    clocks = [elapsed_s(play.period, play.clock_s) for play in match.plays]
    assert clocks == sorted(clocks)


def test_the_league_export_reads_the_same_sorted_and_with_semicolons(data, tmp_path):
    text = gzip.decompress((data / REAL_TACKLES).read_bytes()).decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(text))
    again = io.StringIO()
    csv.writer(again, delimiter=";").writerows([["Round 3"], [], header, *sorted(rows)])
    assert read(saved(tmp_path, again.getvalue())) == read(data / REAL_TACKLES)


def test_the_documented_table_gives_every_signal(models, tmp_path):
    [match] = read(saved(tmp_path, documented_table()))
    subscriber = Subscriber(models, match.events(), match.key)
    assert [play.kind for play in match.plays[-3:]] == ["try", "conversion", "tackle"]
    assert (subscriber.state["home_team"], subscriber.state["home_score"]) == ("Storm", 6)
    assert subscriber.latest["form"]["home"]["value_over_average"] > 50


@pytest.mark.parametrize(
    "times",
    [
        ("4:10", "4:19", "24:28"),
        ("44:10", "44:19", "64:28"),
        ("44:10:00", "44:19:00", "64:28:00"),
        ("00:44:10", "00:44:19", "01:04:28"),
    ],
)
def test_a_second_halfs_times_may_run_on_from_the_first(tmp_path, times):
    rows = [f"r1,2025,13/05/2025,2,{time},HOME,,30,0,0" for time in times]
    header = "game,season,date,period,time,team,tackle,x,home_score,away_score"
    [match] = read(saved(tmp_path, "\n".join([header, *rows])))
    assert [play.clock_s for play in match.plays] == [2150, 2141, 932]
    assert match.info.date == "2025-05-13"
    problems = []
    assert read(saved(tmp_path, "\n".join([header, *rows[::-1]])), problems) == [None]
    assert "count down" in problems[0]


def test_a_score_of_an_unknown_type_is_reported(tmp_path):
    problems = []
    unknown = b'"type": "Touchdown", "homeScore": 4'
    [match] = read(saved(tmp_path, match_centre().replace(b'"type": "Try"', unknown, 1)), problems)
    assert "'Touchdown' is unknown" in problems[0]
    assert [play.home_score for play in match.plays if play.kind == "try"] == [4, 6]


def test_full_width_letters_read_as_plain_ones(tmp_path):
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in "Try")
    changed = match_centre().decode().replace('"Try"', f'"{wide}"')
    assert [play.id for play in read(saved(tmp_path, changed))[0].plays] == [
        play.id for play in read(saved(tmp_path, match_centre()))[0].plays
    ]


def centre_with(timeline, home, away, **about):
    match = json.loads(match_centre()) | about
    match["homeTeam"]["score"], match["awayTeam"]["score"] = home, away
    match["timeline"] = [
        {"type": "Try" if title == "Try" else "Goal", "title": title, "gameSeconds": at_s}
        | {"teamId": team, "homeScore": score[0], "awayScore": score[1]}
        for at_s, title, team, score in timeline
    ]
    return json.dumps(match)


@pytest.mark.parametrize("stated", [((6, 6), (6, 6)), ((6, 4), (6, 6)), ((6, 6), (6, 4))])
def test_a_conversion_listed_before_its_try_stays_with_it(tmp_path, stated):
    timeline = [
        (600, "Try", 1, (4, 0)),
        (900, "Penalty Shot-Made", 1, (6, 0)),
        (3000, "Conversion-Made", 2, stated[0]),
        (3000, "Try", 2, stated[1]),
        (4000, "Penalty Shot-Made", 1, (8, 6)),
    ]
    [match] = read(saved(tmp_path, centre_with(timeline, 8, 6)))
    points = [play.points for play in match.plays]
    assert points == sorted(points)
    assert [(p.kind, p.period) for p in match.plays if p.team == "away"] == [
        ("try", 2),
        ("conversion", 2),
    ]


def test_a_reserve_grade_has_no_ratings_and_may_be_drawn_at_full_time(models, tmp_path):
    level = [(600, "Try", 1, (4, 0)), (900, "Try", 2, (4, 4))]
    for match_id, prior, status in (
        ("20251110110", "ratings", "in_progress"),
        ("20251130110", "none", "final"),
    ):
        [match] = read(saved(tmp_path, centre_with(level, 4, 4, matchId=match_id)))
        seen = Subscriber(models, match.events(), match.key)
        assert (seen.chances["prior"], seen.state["status"]) == (prior, status)


def short_halves():
    match = json.loads(champion_data())["matchStats"]
    match["matchInfo"]["periodCompleted"] = 2
    halves = [{"period": period, "periodSeconds": 2130} for period in (1, 2)]
    return json.dumps(match | {"periodInfo": {"qtr": halves}})


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (centre_with([], 0, 0, segmentDuration=2100), "not of 40 minutes"),
        (champion_data(600).replace(b"Storm", b"Roosters Women"), "not of 40 minutes"),
        (short_halves(), "not of 40 minutes"),
        (champion_data(scores=[(30, "home", "goal", 1)]), "not those of rugby league"),
        (champion_data(scores=[(30, "home", "try", 5)]), "not those of rugby league"),
    ],
    ids=["nrl.com", "by name", "by length", "netball", "union"],
)
def test_another_games_document_is_refused(tmp_path, document, reason):
    with pytest.raises(InputError, match=reason):
        read(saved(tmp_path, document))


def test_a_score_is_written_only_when_it_changes(tmp_path):
    sparse = documented_table().replace(",0,0\n", ",,\n").replace(",6,0\n", ",6,\n")
    assert read(saved(tmp_path, sparse)) == read(saved(tmp_path, documented_table()))


def test_a_table_names_what_is_wrong_with_it(tmp_path):
    problems = []
    [match] = read(saved(tmp_path, documented_table().replace(",88,", ",880,")), problems)
    assert "row 3" in problems[0]
    assert match.plays[-1].home_score == 6
    with pytest.raises(InputError, match="season"):
        read(saved(tmp_path, documented_table().replace("season", "year")))
