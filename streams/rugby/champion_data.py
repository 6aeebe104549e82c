"""Reads a Champion Data match document: the score flow and the sin bins. It has no tackles."""

import re
from codecs import BOM_UTF8
from typing import Any

import msgspec

from engine.events import GameInfo, GameStatus, Side
from engine.rugby.events import RugbyKind
from engine.rugby.rules import HALVES
from engine.wire import RefusedError, game_key
from streams.documents import UNREADABLE, DocumentError, MatchDocument, Report, starts_as_json
from streams.game_dates import first_date, possible_week
from streams.rugby.flow import KIND_OF_POINTS, SHORT_HALVES, Incident, Progress, plays_of
from streams.rugby.shapes import CamelCase, usable_items

# By a word in `scoreName`, tried in this order: "penalty try conversion" is a conversion.
_KINDS: dict[str, RugbyKind] = {
    "conversion": "conversion",
    "try": "try",
    "penalty": "penalty_goal",
    "field goal": "field_goal",
}
# Champion Data serves netball, Australian rules and rugby union in the same shape.
_OF_OTHER_SPORTS = re.compile(r"(2pt )?(goal|miss)|behind|rushed")
_UNION_TRY_POINTS = 5
_WOMENS = re.compile(r"\b(women|nrlw)", re.IGNORECASE)
# A half of 35 minutes ends between these, and in no NRL match on record have both done so.
_SHORT_HALF_S = 2000, 2300
_NOT_BEGUN = ("scheduled", "prematch", "pre-match", "")


class _Info(CamelCase):
    match_id: int | str
    home_squad_id: int
    away_squad_id: int
    match_status: str = ""
    match_type: str = ""
    final_code: str | None = None
    round_number: int | None = None
    local_start_time: str | None = None
    utc_start_time: str | None = None
    period: int = 0
    period_seconds: float = 0
    period_completed: int = 0


class _Team(CamelCase):
    squad_id: int
    squad_name: str | None = None
    squad_nickname: str | None = None
    squad_code: str | None = None


class _Timed(CamelCase):
    period: int
    period_seconds: float
    squad_id: int
    scorepoints: int = 0
    score_name: str = ""


class _Period(CamelCase):
    period: int
    period_seconds: float


class _Totals(CamelCase):
    squad_id: int
    score: int = 0


class _Match(CamelCase):
    match_info: _Info
    team_info: Any = None
    score_flow: Any = None
    sin_bins: Any = None
    team_stats: Any = None
    period_info: Any = None


class _Wrapped(CamelCase):
    match_stats: _Match | None = None


def is_champion_data(content: bytes) -> bool:
    return starts_as_json(content) and b'"matchInfo"' in content and b'"homeSquadId"' in content


def read_champion_data(content: bytes, report: Report) -> MatchDocument:
    content = content.removeprefix(BOM_UTF8)
    try:
        match = msgspec.json.decode(content, type=_Wrapped, strict=False).match_stats
        return _document(match or msgspec.json.decode(content, type=_Match, strict=False), report)
    except (*UNREADABLE, RefusedError) as error:
        raise DocumentError(f"it is not a whole Champion Data match: {error}") from error


def _document(match: _Match, report: Report) -> MatchDocument:
    about = match.match_info
    key, info = game_key("nrl", str(about.match_id)), _info(match, report)
    sides: dict[int, Side] = {about.home_squad_id: "home", about.away_squad_id: "away"}
    if len(sides) == 1:
        raise DocumentError("its home and away squads are the same")
    incidents = []
    scores = usable_items(_listed(match.score_flow, "score"), _Timed, "a score", report)
    bins = usable_items(_listed(match.sin_bins, "binned"), _Timed, "a sin bin", report)
    _require_the_nrls_game(match, info, scores, report)
    kinds: list[RugbyKind | None] = [*map(_kind, scores)]
    kinds += ["sin_bin" for _ in bins]
    for each, kind in zip([*scores, *bins], kinds, strict=True):
        if kind and (team := sides.get(each.squad_id)):
            text = each.score_name or kind.replace("_", " ")
            when = each.period, each.period_seconds
            incidents.append(Incident(*when, kind, team, each.scorepoints, text=text))
        else:
            report(f"{each.score_name[:40]!r} by squad {each.squad_id} is left out: it is unknown")
    state = about.match_status.lower()
    ended = state in ("complete", "completed", "final", "postmatch")
    if state in _NOT_BEGUN and not (incidents or about.period_seconds):
        return MatchDocument(key, info, [], GameStatus(revision=0, status="scheduled"))
    period = max([about.period, 2 * ended, *(each.period for each in incidents if ended)])
    reached = Progress(period, about.period_seconds, period if ended else about.period_completed)
    plays = plays_of(incidents, reached, info, report)
    if not ended:
        return MatchDocument(key, info, plays, GameStatus(revision=0, status="in_progress"))
    # The totals leave field goals out before 2021, so they count only where they show more.
    final = {"home": plays[-1].home_score, "away": plays[-1].away_score}
    for total in usable_items(_listed(match.team_stats, "team"), _Totals, "a total", report):
        if (side := sides.get(total.squad_id)) and total.score > final[side]:
            report(f"the {side} side's scores add up to {final[side]}, not {total.score}")
            final[side] = total.score
    status = {"revision": 0, "status": "final", **{f"{s}_score": n for s, n in final.items()}}
    return MatchDocument(key, info, plays, msgspec.convert(status, GameStatus))


def _require_the_nrls_game(
    match: _Match, info: GameInfo, scores: list[_Timed], report: Report
) -> None:
    foreign = sum(
        bool(_OF_OTHER_SPORTS.fullmatch(each.score_name.lower()))
        or each.scorepoints == _UNION_TRY_POINTS
        for each in scores
    )
    if foreign > len(scores) / 3:
        raise DocumentError("its scores are not those of rugby league")
    periods = usable_items(_listed(match.period_info, "qtr"), _Period, "a period", report)
    halves_s = [each.period_seconds for each in periods if each.period <= HALVES]
    ran_short = match.match_info.period_completed >= HALVES == len(halves_s) and all(
        _SHORT_HALF_S[0] < half_s < _SHORT_HALF_S[1] for half_s in halves_s
    )
    if ran_short or _WOMENS.search(f"{info.home_name} {info.home_team}"):
        raise DocumentError(SHORT_HALVES)


def _info(match: _Match, report: Report) -> GameInfo:
    about = match.match_info
    date = first_date(about.local_start_time, about.utc_start_time)
    if date is None:
        raise DocumentError("it has no start time, which tells the season")
    teams = usable_items(_listed(match.team_info, "team"), _Team, "a team", report)
    fields: dict[str, Any] = {
        "revision": 0,
        "season": int(date[:4]),
        "date": date,
        "week": possible_week(about.round_number),
        "postseason": about.match_type.upper() == "F" or bool(about.final_code),
        "neutral_site": (about.final_code or "").upper() == "GRAND",
    }
    for side, squad in (("home", about.home_squad_id), ("away", about.away_squad_id)):
        team = next((each for each in teams if each.squad_id == squad), _Team(squad))
        fields[f"{side}_team"] = (
            team.squad_nickname or team.squad_name or team.squad_code or str(squad)
        )[:64]
        fields[f"{side}_name"] = (team.squad_name or "")[:64] or None
    return msgspec.convert(fields, GameInfo)


def _kind(score: _Timed) -> RugbyKind | None:
    name = score.score_name.lower()
    named = (kind for word, kind in _KINDS.items() if word in name)
    return next(named, KIND_OF_POINTS.get(score.scorepoints))


def _listed(section: Any, name: str) -> list[Any]:
    """An empty section may be `{}`, `""` or absent, and a lone item may stand without its list."""
    items = section.get(name) if isinstance(section, dict) else section
    return items if isinstance(items, list) else [items] if isinstance(items, dict) else []
