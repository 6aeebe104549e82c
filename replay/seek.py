"""Starts a replay part-way through its games."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from engine.events import GameInfo, Play
from engine.frames import Frame
from engine.overtime import overtime_number
from engine.rugby.events import RugbyPlay
from engine.rules import PERIOD_S, REGULATION_PERIODS
from engine.state import PREGAME, setup_for
from engine.transitions import advance
from engine.wire import GameKey
from models.rugby.scenes import HALF_S
from replay.files import InputError, Report
from replay.script import Cue, Script, game_by_game, shifted
from streams.documents import AnyPlay

_MOMENT = re.compile(
    r"(?:q?(?P<quarter>[1-9])|(?P<half>h[12]|et)|(?P<nth>[1-9])?ot(?P<number>[1-9])?)"
    r"(?:[\s:,]+(?P<minutes>\d\d?):(?P<seconds>[0-5]\d))?"
)


class Moment(NamedTuple):
    period: int
    clock_s: float

    def reached_by(self, play: AnyPlay) -> bool:
        if play.kind == "note" or play.period != self.period:
            return play.kind != "note" and play.period > self.period
        # College overtime has no clock at all.
        if play.clock_s is None:
            return self.clock_s == PERIOD_S or play.kind == "period_end"
        return play.clock_s <= self.clock_s


def parse_moment(text: str) -> Moment:
    if found := _MOMENT.fullmatch(text.strip().lower()):
        overtime = int(found["nth"] or found["number"] or 1)
        period = int(found["quarter"] or REGULATION_PERIODS + overtime)
        length_s = PERIOD_S
        if found["half"]:
            period, length_s = ("h1", "h2", "et").index(found["half"]) + 1, HALF_S
        clock_s = 60 * int(found["minutes"]) + int(found["seconds"]) if found["minutes"] else None
        if clock_s is None or clock_s <= length_s:
            return Moment(period, length_s if clock_s is None else clock_s)
    raise InputError(
        f'--from {text!r} is not a period and a clock, such as "Q3 7:30", 3:7:30, Q4, OT or 2OT; '
        'in rugby league, "H2 25:00" or ET'
    )


def from_moment(script: Script, moment: Moment, report: Report) -> Script:
    """Every game is at that moment when the replay starts, whenever it kicked off."""
    return game_by_game(script, partial(_seek, moment, report))._replace(kickoff_s=None)


def _seek(moment: Moment, report: Report, key: GameKey, cues: Iterable[Cue]) -> Iterator[Cue]:
    remaining = iter(cues)
    last: Cue | None = None
    # A play's frames come before it, so the latest play's may yet be wanted.
    frames: list[Cue] = []
    framed_play = None
    state, setup = PREGAME, setup_for(key.league, None)
    for cue in remaining:
        event = cue.event
        if isinstance(event, Frame):
            if event.play != framed_play:
                frames, framed_play = [], event.play
            frames.append(cue)
            continue
        if last:
            yield Cue(0, key, replace(last.event, backfill=True))
        reached = False
        if isinstance(event, GameInfo):
            setup = setup_for(key.league, event)
        elif isinstance(event, Play) and event.kind != "note":
            # A feed may number every college overtime 5, so the engine is asked which this is.
            step = advance(state, event, setup.rules)
            state, overtime = step.after, overtime_number(step.before, setup.rules)
            period = max(event.period, REGULATION_PERIODS + overtime) if overtime else event.period
            reached = moment.reached_by(replace(event, period=period))
        elif isinstance(event, RugbyPlay):
            reached = moment.reached_by(event)
        if reached and isinstance(event, AnyPlay):
            start = [*frames, cue] if framed_play == event.id else [cue]
            yield from shifted(chain(start, remaining), -start[0].due_s)
            return
        last = cue
    if last is None:
        if frames:
            report(f"game {key.game} is left out: --from needs play-by-play, not tracking alone")
        return
    report(f"game {key.game} ends before the moment of --from, so only its end is shown")
    yield Cue(0, key, last.event)
