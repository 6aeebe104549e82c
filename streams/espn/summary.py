"""Reads ESPN's summary of one game, bare or in its `gamepackageJSON` wrapper."""

import json
import re
from codecs import BOM_UTF8

import msgspec

from engine.events import MOST_POINTS, GameInfo, GameStatus
from engine.rules import REGULATION_PERIODS
from engine.wire import GameKey, RefusedError, game_key
from streams.documents import DocumentError, GameDocument, Report
from streams.espn.odds import spread_and_total
from streams.espn.overtime_order import in_overtime_order
from streams.espn.plays import PlayReader
from streams.espn.score import Score, right_way_round
from streams.espn.shapes import Competition, Competitor, Drives, Header, Row, Summary, Team
from streams.espn.sides import Sides
from streams.game_dates import first_date

# A real summary is under 2 MB and 400 rows.
MAX_DOCUMENT_BYTES = 32 * 2**20
MAX_ROWS = 4000
_LEAGUE_BY_SLUG = {"nfl": "nfl", "college-football": "cfb"}
_LEAGUE_BY_UID = {"s:20~l:28": "nfl", "s:20~l:23": "cfb"}
_PRESEASON = 1
_POSTSEASON = 3
_HELD_UP = re.compile("DELAY|POSTPONED|CANCEL|SUSPENDED|ABANDONED|FORFEIT")
_OPENS_AN_OBJECT = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_MARKS = re.compile(rb'"(?:gamepackageJSON|pickcenter|homeAway)"\s*:')

_summary_decoder = msgspec.json.Decoder(Summary, strict=False)
_row_decoder = msgspec.json.Decoder(Row, strict=False)


def is_espn_summary(content: bytes) -> bool:
    """True of a cut-off one too, so that reading it names the cause."""
    if not (_OPENS_AN_OBJECT.match(content) and _MARKS.search(content)):
        return False
    return any(key in content for key in (b'"header"', b'"boxscore"', b'"gamepackageJSON"'))


def read_summary(content: bytes, report: Report, league: str | None = None) -> GameDocument:
    """`league` serves only for a document that does not name its own."""
    summary = _decode(content)
    header = summary.header
    if header is None or not header.competitions:
        raise DocumentError("this is not an ESPN game summary: it has no `header` with a game")
    key, competition = _key(header, league), header.competitions[0]
    home, away = _competitor(competition, "home"), _competitor(competition, "away")

    def report_of_game(problem: str) -> None:
        report(f"{key.game}: {problem}")

    spread, total = spread_and_total(summary.pickcenter or [])
    info = _info(header, home.team, away.team, spread, total)
    headline = _headline_score(home, away)
    status = _status(competition, headline)
    sides = Sides(home.team, away.team, key.league)
    rows = _in_order(_rows(summary.drives or Drives(), report_of_game), sides)
    reader = PlayReader(sides, info, status, headline, _level_score(home, away), report_of_game)
    for row in right_way_round(rows, sides):
        reader.read(row)
    plays = sorted(reader.plays, key=lambda play: play.order)
    return GameDocument(key, info, plays, status, reader.snapped_at_s)


def _decode(content: bytes) -> Summary:
    if len(content) > MAX_DOCUMENT_BYTES:
        raise DocumentError(f"the ESPN summary is over the limit of {MAX_DOCUMENT_BYTES} bytes")
    try:
        summary = _decode_json(content.removeprefix(BOM_UTF8))
    except msgspec.ValidationError as error:
        raise DocumentError(f"this is not an ESPN game summary: {error}") from error
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise DocumentError(f"the ESPN summary is cut off or is not UTF-8 JSON: {error}") from error
    return summary.package or summary


def _decode_json(content: bytes) -> Summary:
    try:
        return _summary_decoder.decode(content)
    except msgspec.DecodeError:
        if b"NaN" not in content:
            raise
    # Summaries saved through sportsdataverse hold NaN, which only the slower parser takes.
    return _summary_decoder.decode(msgspec.json.encode(json.loads(content)))


def _key(header: Header, fallback: str | None) -> GameKey:
    slug = header.league.slug if header.league else None
    league = _LEAGUE_BY_UID.get((header.uid or "").partition("~e:")[0])
    league = league or (_LEAGUE_BY_SLUG.get(slug) if slug else fallback)
    if league is None:
        named = repr(slug[:40]) if slug else "not named"
        raise DocumentError(f"the ESPN summary's league is {named}; NFL and college games are read")
    try:
        return game_key(league, str(header.id))
    except RefusedError as error:
        raise DocumentError(f"the ESPN summary's {error}") from error


def _competitor(competition: Competition, side: str) -> Competitor:
    for competitor in competition.competitors:
        if competitor.home_away == side:
            return competitor
    raise DocumentError(f"the ESPN summary names no {side} team")


def _info(
    header: Header, home: Team, away: Team, spread: float | None, total: float | None
) -> GameInfo:
    if not 1974 <= header.season.year <= 2100:
        raise DocumentError(f"the ESPN summary's season, {header.season.year}, is out of range")
    return GameInfo(
        revision=0,
        home_team=(home.abbreviation or home.display_name or str(home.id))[:64],
        away_team=(away.abbreviation or away.display_name or str(away.id))[:64],
        season=header.season.year,
        postseason=header.season.type == _POSTSEASON,
        preseason=header.season.type == _PRESEASON,
        neutral_site=bool(header.competitions[0].neutral_site),
        spread=spread,
        total=total,
        home_name=(home.display_name or "")[:64] or None,
        away_name=(away.display_name or "")[:64] or None,
        home_color=_color(home),
        away_color=_color(away),
        date=first_date(header.competitions[0].date),
    )


def _color(team: Team) -> str | None:
    digits = (team.color or "").removeprefix("#").lower()
    return f"#{digits}" if re.fullmatch("[0-9a-f]{6}", digits) else None


def _headline_score(home: Competitor, away: Competitor) -> Score | None:
    stated = str(home.score), str(away.score)
    if all(re.fullmatch("[0-9]{1,3}", text) and int(text) <= MOST_POINTS for text in stated):
        return Score(*map(int, stated))
    return None


def _level_score(home: Competitor, away: Competitor) -> Score | None:
    """The line score after four quarters, if it is level. Overtime's columns are never read."""
    totals = set()
    for side in (home, away):
        quarters = [str(each and each.display_value) for each in side.linescores or []][
            :REGULATION_PERIODS
        ]
        if not re.fullmatch("[0-9]{1,2}( [0-9]{1,2}){3}", " ".join(quarters)):
            return None
        totals.add(sum(map(int, quarters)))
    points = totals.pop()
    return None if totals or points > MOST_POINTS else Score(points, points)


def _status(competition: Competition, score: Score | None) -> GameStatus:
    said = competition.status.type
    if _HELD_UP.search(said.name):
        return GameStatus(revision=0, status="delayed")
    if said.completed or said.name.startswith("STATUS_FINAL"):
        if score is None:
            raise DocumentError("the ESPN summary says final, but its header has no score")
        return GameStatus(revision=0, status="final", home_score=score.home, away_score=score.away)
    if said.state == "pre" or said.name == "STATUS_SCHEDULED":
        return GameStatus(revision=0, status="scheduled")
    if said.state == "post":
        return GameStatus(revision=0, status="delayed")
    home, away = score or (None, None)
    return GameStatus(revision=0, status="in_progress", home_score=home, away_score=away)


def _rows(drives: Drives, report: Report) -> list[Row]:
    """Each once, where it is first listed and as it is last listed: the live drive comes twice."""
    every_drive = [*(drives.previous or []), drives.current]
    listed = [raw for drive in every_drive if drive for raw in drive.plays or []]
    if len(listed) > MAX_ROWS:
        raise DocumentError(f"the ESPN summary is over the limit of {MAX_ROWS} plays")
    rows: dict[str, Row] = {}
    for number, raw in enumerate(listed, 1):
        try:
            row = _row_decoder.decode(raw)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            report(f"row {number} is left out: {error}")
            continue
        if 1 <= row.period.number <= 30 and 1 <= len(str(row.id)) <= 64:
            rows[str(row.id)] = row
        else:
            report(f"row {number} is left out: its period or its id is out of range")
    return list(rows.values())


def _in_order(rows: list[Row], sides: Sides) -> list[Row]:
    """As listed, but each in its own period."""
    by_period = sorted(rows, key=lambda row: row.period.number)
    overtime = [row for row in rows if row.period.number > REGULATION_PERIODS]
    if not (sides.college and overtime):
        return by_period
    return by_period[: -len(overtime)] + in_overtime_order(overtime, sides)
