"""Reads an nrl.com match-centre document: scores, errors, penalties and sin bins. No tackles."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec

from engine.events import GameInfo, GameStatus, Side, opponent
from engine.rugby.events import RugbyKind
from engine.rugby.rules import EXTRA_PERIOD_S, HALVES, LAST_TIMED_PERIOD, elapsed_s, period_length_s
from engine.wire import RefusedError, game_key
from models.rugby.scenes import HALF_S
from models.team_names import plain
from streams.documents import UNREADABLE, DocumentError, MatchDocument, Report, starts_as_json
from streams.game_dates import possible_week
from streams.rugby.flow import KIND_OF_POINTS, SHORT_HALVES, Incident, Progress, plays_of
from streams.rugby.shapes import CamelCase, usable_items
from streams.timestamps import zoned

# By `type`: the kind of play, and its points.
_PLAYS: dict[str, tuple[RugbyKind, int]] = {
    "try": ("try", 4),
    "penaltytry": ("try", 4),
    "goal": ("penalty_goal", 2),
    "penaltygoal": ("penalty_goal", 2),
    "goalmissed": ("penalty_goal", 0),
    "fieldgoal": ("field_goal", 1),
    "onepointfieldgoal": ("field_goal", 1),
    "twopointfieldgoal": ("field_goal", 2),
    "onepointfieldgoalmissed": ("field_goal", 0),
    "twopointfieldgoalmissed": ("field_goal", 0),
    "error": ("error", 0),
    "penalty": ("penalty", 0),
    "setrestart": ("six_again", 0),
    "linedropout": ("drop_out", 0),
    "fortytwenty": ("forty_twenty", 0),
    "sinbin": ("sin_bin", 0),
    "sendoff": ("send_off", 0),
    "sentoff": ("send_off", 0),
}
PREMIERSHIP = 111
# The season, the competition, and two digits each for the round and the match.
_MATCH_ID = re.compile(r"\d{4}(\d{3})\d{4}")
_CONVERTS_WITHIN_S = 300
_SYDNEY_AHEAD = timedelta(hours=10)
_REGULATION_S = HALVES * HALF_S


class _Team(CamelCase):
    team_id: int
    nick_name: str | None = None
    name: str | None = None
    score: int | None = None


class _Entry(CamelCase):
    type: str
    game_seconds: float = 0
    title: str = ""
    team_id: int | None = None
    home_score: int | None = None
    away_score: int | None = None


class _Match(CamelCase):
    match_id: int | str
    start_time: datetime
    home_team: _Team
    away_team: _Team
    match_state: str = ""
    match_mode: str = ""
    game_seconds: float | None = None
    segment_duration: float | None = None
    round_number: int | None = None
    round_title: str = ""
    timeline: list[Any] | None = None


class _Wrapped(CamelCase):
    """As the match's web page holds it."""

    match: _Match | None = None


def is_match_centre(content: bytes) -> bool:
    return starts_as_json(content) and all(
        key in content for key in (b'"matchState"', b'"homeTeam"')
    )


def read_match_centre(content: bytes, report: Report) -> MatchDocument:
    content = content.removeprefix(BOM_UTF8)
    try:
        match = msgspec.json.decode(content, type=_Wrapped, strict=False).match
        return _document(match or msgspec.json.decode(content, type=_Match, strict=False), report)
    except (*UNREADABLE, OverflowError, RefusedError) as error:
        raise DocumentError(f"it is not a whole nrl.com match: {error}") from error


def has_ended(match_state: str, match_mode: str) -> bool:
    return match_state.lower() in ("fulltime", "postmatch") or match_mode.lower() == "post"


def _document(match: _Match, report: Report) -> MatchDocument:
    if match.segment_duration and match.segment_duration != HALF_S:
        raise DocumentError(SHORT_HALVES)
    key, info = game_key("nrl", str(match.match_id)), _info(match)
    entries = usable_items(match.timeline or [], _Entry, "an entry of the timeline", report)
    ended, state = has_ended(match.match_state, match.match_mode), match.match_state.lower()
    if not (ended or entries or match.game_seconds):
        return MatchDocument(key, info, [], GameStatus(revision=0, status="scheduled"))
    entries.sort(key=lambda each: (each.game_seconds, not plain(each.type).endswith("try")))
    most_periods = LAST_TIMED_PERIOD + info.postseason
    incidents = list(_incidents(match, entries, most_periods, report))
    home, away = match.home_team.score, match.away_team.score
    in_extra_time = home == away or any(each.period > HALVES for each in incidents)
    period, seconds = _moment(match.game_seconds or 0, most_periods if in_extra_time else HALVES)
    if state == "firsthalf":
        period, seconds = 1, match.game_seconds or 0
    reached = Progress(period, seconds, int(state == "halftime"))
    if state == "halftime":
        reached = Progress(1, HALF_S, 1)
    if ended:
        last = max([HALVES, period, *(each.period for each in incidents)])
        # A drawn match has had all of its golden point, whatever its clock says.
        played_on = (
            max([match.game_seconds or 0, *(each.game_seconds for each in entries)]) > _REGULATION_S
        )
        last = max(last, LAST_TIMED_PERIOD) if home == away and played_on else last
        reached = Progress(last, seconds if last == period else 0, last)
    plays = plays_of(incidents, reached, info, report)
    if home is None or away is None:
        home, away = plays[-1].home_score, plays[-1].away_score
    status = {"status": "final" if ended else "in_progress", "home_score": home, "away_score": away}
    return MatchDocument(key, info, plays, msgspec.convert(status | {"revision": 0}, GameStatus))


def _info(match: _Match) -> GameInfo:
    start, title = match.start_time, match.round_title.lower()
    day = (zoned(start).astimezone(UTC) + _SYDNEY_AHEAD).date()
    named = _MATCH_ID.fullmatch(str(match.match_id))
    fields: dict[str, Any] = {
        "revision": 0,
        "season": day.year,
        "date": day.isoformat(),
        "week": possible_week(match.round_number),
        "postseason": "final" in title,
        "preseason": "trial" in title or "pre-season" in title,
        "neutral_site": "grand final" in title,
        "other_competition": named is not None and int(named[1]) != PREMIERSHIP,
    }
    for side, team in (("home", match.home_team), ("away", match.away_team)):
        fields[f"{side}_team"] = (team.nick_name or team.name or str(team.team_id))[:64]
        fields[f"{side}_name"] = (team.name or "")[:64] or None
    return msgspec.convert(fields, GameInfo)


def _incidents(
    match: _Match, entries: list[_Entry], most_periods: int, report: Report
) -> Iterator[Incident]:
    sides: dict[int | None, Side] = {
        match.home_team.team_id: "home",
        match.away_team.team_id: "away",
    }
    score = {"home": 0, "away": 0}
    last: Incident | None = None
    last_try: Incident | None = None
    for entry in entries:
        title = plain(entry.title)
        known = _PLAYS.get(title if title == "sentoff" else plain(entry.type))
        gained = (entry.home_score or 0) + (entry.away_score or 0) - sum(score.values())
        if known is None and gained > 0:
            report(f"a score's type {entry.type[:40]!r} is unknown, so its points tell its kind")
            known = KIND_OF_POINTS.get(gained, "try"), gained
        # A report and a return from the bin are listed under the type of what led to them.
        if known is None or title == "onreport" or "return" in title:
            continue
        if (team := sides.get(entry.team_id)) is None:
            report(f"{entry.title[:40]!r} is left out: team {entry.team_id} is not playing")
            continue
        kind, points = known
        in_extra_time = score["home"] == score["away"] or bool(last and last.period > HALVES)
        period, seconds = _moment(entry.game_seconds, most_periods if in_extra_time else HALVES)
        if "conversion" in title:
            kind = "conversion"
            # It may be kicked after the siren, which the one running clock does not show.
            if last_try and last_try.period < period:
                late_s = entry.game_seconds - elapsed_s(
                    last_try.period, period_length_s(last_try.period)
                )
                if late_s - last_try.seconds <= _CONVERTS_WITHIN_S:
                    period, seconds = last_try.period, late_s
        score[team] += points
        if points and (entry.home_score or entry.away_score):
            # A side with no points is left out.
            score = {"home": entry.home_score or 0, "away": entry.away_score or 0}
        # The timeline names the offender, and a penalty's `team` is the side that is awarded it.
        team = opponent(team) if kind == "penalty" else team
        stated = (score["home"], score["away"]) if points else None
        last = Incident(period, seconds, kind, team, points, stated, entry.title or None)
        last_try = last if kind == "try" else None if kind == "conversion" else last_try
        yield last


def _moment(match_s: float, most_periods: int) -> tuple[int, float]:
    """The period, and the seconds into it. Past 80 minutes only a level match has extra time."""
    if match_s <= HALF_S:
        return 1, match_s
    if match_s <= _REGULATION_S or most_periods == HALVES:
        return HALVES, match_s - HALF_S
    extra_s = match_s - _REGULATION_S
    before = min(int((extra_s - 1) // EXTRA_PERIOD_S), most_periods - HALVES - 1)
    return HALVES + 1 + max(before, 0), extra_s - max(before, 0) * EXTRA_PERIOD_S
