"""One game as one flat row with fixed columns, and that row as JSON, XML and CSV."""

import csv
import io
from collections.abc import Callable
from typing import Any, NamedTuple
from xml.etree import ElementTree

import msgspec
from msgspec import Struct

from engine.updates import WinProbability
from gainline import wording
from gainline.console import printable
from gainline.spreadsheet_text import as_cell
from gainline.web import captions
from gainline.web.board import Board
from gainline.web.kept import Kept
from gainline.web.moments import Moment

# What is unknown or does not apply is empty, which every graphics program shows as nothing.
Number = int | float | str


class Row(Struct, kw_only=True):
    """Programs bind these by name or by position, so a new column goes at the end."""

    visible: int = 0
    league: str = ""
    game: str = ""
    label: str = ""
    status: str = ""
    clock: str = ""
    situation: str = ""
    possession: str = ""
    home_team: str = ""
    home_name: str = ""
    home_color: str = ""
    home_score: Number = ""
    home_percent: Number = ""
    home_win: str = ""
    away_team: str = ""
    away_name: str = ""
    away_color: str = ""
    away_score: Number = ""
    away_percent: Number = ""
    away_win: str = ""
    tie_percent: Number = ""
    tie: str = ""
    favourite: str = ""
    home_expected: Number = ""
    away_expected: Number = ""
    margin_range: str = ""
    ex_try_set_team: str = ""
    ex_try_set: str = ""
    momentum_team: str = ""
    momentum: Number = ""
    decision_team: str = ""
    decision: str = ""
    punt_team: str = ""
    punt_risk: str = ""
    simulated: str = ""
    under_review: int = 0
    fixed: str = ""
    feed: str = ""
    data_age_s: Number = ""
    delay_s: Number = ""
    held: int = 0


class Shown(NamedTuple):
    """A row, and when what it shows was published."""

    row: Row
    published_s: float | None = None


def shown_as_of(board: Board, at_s: float, delay_s: float) -> Shown:
    """The present at that time, with every correction that has come since."""
    moment = board.moments.as_of(at_s, delay_s)
    if moment is None or "win_probability" not in moment.values:
        return Shown(Row())
    return Shown(_row(board.key.league, moment, board.punt_in_air(at_s)), moment.at_s)


def _row(league: str, moment: Moment, flight: Kept | None) -> Row:
    state = captions.read_state(league, moment.values["state"].json)
    chances = msgspec.json.decode(moment.values["win_probability"].json, type=WinProbability)
    kept = moment.values | ({flight.signal: flight} if flight else {})
    signals = {name: msgspec.json.decode(each.json) for name, each in kept.items()}
    percents, words = captions.percents(chances), captions.of_state(state)
    best = max(percents, key=percents.__getitem__)
    simulated = [name for name, fields in signals.items() if _is_simulated(fields)]
    labels = ["REPLAY"] * (state.mode == "replay") + ["SIMULATED"] * ("state" in simulated)
    row = Row(
        visible=1,
        league=state.league,
        game=state.game,
        label=" ".join(labels),
        status=state.status,
        clock=words["clock"],
        situation=words["situation"],
        home_score=state.home_score,
        away_score=state.away_score,
        tie_percent=percents["tie"],
        tie=f"{percents['tie']}%",
        favourite=f"{'Tie' if best == 'tie' else wording.team(state, best)} {percents[best]}%",
        simulated=" ".join(simulated),
        under_review=int("under_review" in state.flags),
        fixed=" ".join(state.fixed),
    )
    for side, team in captions.teams(state).items():
        columns = {"team": team.code, "name": team.name, "color": team.color}
        for name, value in {**columns, "percent": percents[side]}.items():
            setattr(row, f"{side}_{name}", value)
        setattr(row, f"{side}_win", f"{percents[side]}%")
    if line := signals.get("scoreline"):
        row.home_expected, row.away_expected = (
            round(line[f"{side}_expected"]) for side in ("home", "away")
        )
        ends = dict.fromkeys(wording.lead(state, line[end]) for end in ("q10", "q90"))
        row.margin_range = " to ".join(ends)
    if state.status == "in_progress":
        row.possession = wording.team(state, state.possession) if state.possession else ""
        _add_next_play(row, signals, lambda side: wording.team(state, side))
    return row


def _add_next_play(row: Row, signals: dict[str, Any], code: Callable[[str], str]) -> None:
    drive = signals.get("ex_try_set")
    # Between possessions the value is the last one's known result, which is no forecast.
    if drive and 0 < drive["value"] < 1:
        row.ex_try_set_team, row.ex_try_set = code(drive["team"]), wording.percent(drive["value"])
    if (momentum := signals.get("momentum")) and (points := round(abs(momentum["match"]), 1)):
        row.momentum_team, row.momentum = code("home" if momentum["match"] > 0 else "away"), points
    if (decision := signals.get("decision")) and decision["text"]:
        row.decision_team, row.decision = code(decision["team"]), printable(decision["text"])
    if punt := signals.get("return_risk"):
        row.punt_team, row.punt_risk = code(punt["team"]), wording.percent(punt["zero_or_loss"])


def _is_simulated(fields: dict[str, Any]) -> bool:
    trained_on = fields.get("trained_on"), fields.get("ball_trained_on")
    return bool(fields.get("simulated")) or "simulated" in trained_on


def _as_json(row: Row) -> bytes:
    # vMix reads only an array of objects.
    return msgspec.json.encode([row])


def _as_xml(row: Row) -> bytes:
    games = ElementTree.Element("games")
    cells = ElementTree.SubElement(games, "row")
    for name, value in msgspec.structs.asdict(row).items():
        ElementTree.SubElement(cells, name).text = str(value)
    xml: bytes = ElementTree.tostring(games, "utf-8", xml_declaration=True)
    return xml


def _as_csv(row: Row) -> bytes:
    text = io.StringIO()
    cells = [as_cell(str(value)) for value in msgspec.structs.astuple(row)]
    csv.writer(text).writerows([Row.__struct_fields__, cells])
    return text.getvalue().encode()


class Format(NamedTuple):
    write: Callable[[Row], bytes]
    media_type: str


FORMATS = {
    "json": Format(_as_json, "application/json"),
    "xml": Format(_as_xml, "application/xml"),
    "csv": Format(_as_csv, "text/csv"),
}
