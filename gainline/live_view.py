"""Games as they stand now, drawn in the terminal from their updates alone."""

from dataclasses import dataclass, field
from operator import itemgetter

import msgspec
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from engine.rugby.updates import AnyState, RugbyState, RugbyUpdate
from engine.updates import (
    Alert,
    AnyUpdate,
    Decision,
    ExTrySet,
    Momentum,
    ReturnRisk,
    RunForecast,
    Scoreline,
    State,
    Update,
    WinProbability,
)
from engine.wire import GameKey
from gainline import wording
from gainline.rugby.summary import tackle_rows

_LEVELS = "▁▂▃▄▅▆▇█"
_CHART_WIDTH, _ROW_WIDTH = 36, 60
_MOST_PANELS = 4
_football, _rugby = msgspec.json.Decoder(AnyUpdate), msgspec.json.Decoder(RugbyUpdate)


class _League(msgspec.Struct):
    league: str


@dataclass
class _Board:
    latest: dict[str, Update] = field(default_factory=dict)
    home_chances: dict[str | None, float] = field(default_factory=dict)
    run: str = ""
    punt: ReturnRisk | None = None
    # Its figure has yet to be printed beside a play.
    punt_is_new: bool = False


class LiveView:
    def __init__(self) -> None:
        self._boards: dict[GameKey, _Board] = {}

    def take(self, payload: bytes) -> str | None:
        """Returns a line for plain output, if the update deserves one."""
        is_rugby = msgspec.json.decode(payload, type=_League).league == "nrl"
        update = (_rugby if is_rugby else _football).decode(payload)
        key = GameKey(update.league, update.game)
        board = self._boards.get(key)
        if board is None or board.run != update.run:
            board = self._boards[key] = _Board(run=update.run)
        if isinstance(update, WinProbability) and update.play:
            board.home_chances[update.play] = update.home
            if update.deleted:
                del board.home_chances[update.play]
        if isinstance(update, Alert):
            return None if update.ended else wording.alert_line(update)
        shown = board.latest.get(update.signal)
        if not update.current or (shown and shown.seq >= update.seq):
            return None
        board.latest[update.signal] = update
        if isinstance(update, ReturnRisk) and update.source == "tracking":
            board.punt, board.punt_is_new = update, True
        state = board.latest.get(State.signal)
        if not (isinstance(update, WinProbability) and isinstance(state, AnyState)):
            return None
        punt = f"  | {_punt_text(board.punt)}" if board.punt and board.punt_is_new else ""
        board.punt_is_new = False
        return wording.play_line(state, update) + punt

    def present_line(self, key: GameKey) -> str | None:
        brief = _brief(self._boards.get(key, _Board()))
        return brief[1].plain if brief else None

    def __rich__(self) -> RenderableType:
        boards = [board for _, board in sorted(self._boards.copy().items())]
        if len(boards) <= _MOST_PANELS:
            return Group(*map(_panel, boards))
        return Group(
            *(line for _, line in sorted(filter(None, map(_brief, boards)), key=itemgetter(0)))
        )


def _brief(board: _Board) -> tuple[tuple[bool, float], Text] | None:
    """One line, and its rank: the closest games under way come first."""
    state, chances = board.latest.get(State.signal), board.latest.get(WinProbability.signal)
    if not (isinstance(state, AnyState) and isinstance(chances, WinProbability)):
        return None
    resting = state.status in ("scheduled", "final")
    line = Text(wording.play_line(state, chances), "dim" if resting else "", no_wrap=True)
    return (resting, abs(chances.home - chances.away)), line


def _panel(board: _Board) -> RenderableType:
    state, chances = board.latest.get(State.signal), board.latest.get(WinProbability.signal)
    if not (isinstance(state, AnyState) and isinstance(chances, WinProbability)):
        return ""
    home, away = wording.team(state, "home"), wording.team(state, "away")
    shown = f"{away} {wording.percent(chances.away)}  {home} {wording.percent(chances.home)}"
    rows = {
        "Win": Text(f"{shown:<18}  ", "bold")
        + Text(_chart(list(board.home_chances.values()), _ROW_WIDTH - len(shown)), "cyan")
    }
    if isinstance(line := board.latest.get(Scoreline.signal), Scoreline):
        scores = f"{away} {line.away_expected:.0f}  {home} {line.home_expected:.0f}"
        span = f"80% between {wording.lead(state, line.q10)} and {wording.lead(state, line.q90)}"
        if len(scores) + len(span) > _ROW_WIDTH:
            span = f"80% between {line.q10:+d} and {line.q90:+d}, for home"
        rows["Scoreline"] = Text(f"{scores:<18}  {span if line.q10 < line.q90 else ''}")
    if isinstance(state, RugbyState):
        rows |= {label: Text(text) for label, text in tackle_rows(state, board.latest).items()}
    else:
        rows |= _football_rows(board, state)
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style="dim", width=11)
    grid.add_column(no_wrap=True, max_width=_ROW_WIDTH + 2)
    for label, text in rows.items():
        grid.add_row(label, text)
    title = Text(wording.score(state), "bold") + Text(
        f"  {wording.clock(state)}  {wording.situation(state)}", "not bold"
    )
    return Panel(grid, title=title, title_align="left", width=78)


def _football_rows(board: _Board, state: State) -> dict[str, Text]:
    home, away = wording.team(state, "home"), wording.team(state, "away")
    drive, momentum = board.latest.get(ExTrySet.signal), board.latest.get(Momentum.signal)
    rows = {"exTrySet": Text("-")}
    if isinstance(drive, ExTrySet) and isinstance(momentum, Momentum) and state.phase != "over":
        chance = f"{wording.team(state, drive.team)} {wording.percent(drive.value)}"
        in_set = "" if momentum.set is None else f"drive {momentum.set:+.0%}, "
        leader = home if momentum.match >= 0 else away
        rows["exTrySet"] = Text(
            f"{chance:<20}momentum: {in_set}match {leader} +{abs(momentum.match):.1f}"
        )
    run = board.latest.get(RunForecast.signal)
    rows["A run now"] = Text(wording.yards(run) if isinstance(run, RunForecast) else "-")
    decision = board.latest.get(Decision.signal)
    rows["Decision"] = Text(wording.advice(decision) if isinstance(decision, Decision) else "-")
    return rows | _punt_row(board, state)


def _punt_row(board: _Board, state: State) -> dict[str, Text]:
    tracked, newest = board.punt, board.latest.get(ReturnRisk.signal)
    if tracked and board.punt_is_new and tracked.flight == "in_air":
        return {"Punt in air": Text(_punt_text(tracked), "bold yellow")}
    if isinstance(newest, ReturnRisk) and newest.flight == "ahead" and newest.seq > state.seq:
        return {"If punted": Text(_punt_text(newest))}
    return {"Last punt": Text(_punt_text(tracked) if tracked else "-", "dim")}


def _punt_text(punt: ReturnRisk) -> str:
    label = " (simulated tracking)" if punt.simulated else ""
    return f"{wording.percent(punt.zero_or_loss)} chance of no gain on the return{label}"


def _chart(home_chances: list[float], room: int) -> str:
    """The whole game so far. Higher is better for the home side."""
    count = min(len(home_chances), _CHART_WIDTH, room)
    points = (home_chances[(i + 1) * len(home_chances) // count - 1] for i in range(count))
    return "".join(_LEVELS[min(int(chance * len(_LEVELS)), len(_LEVELS) - 1)] for chance in points)
