"""Rugby league situations that a user types or keeps in a table, as steps for the engine."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from engine.events import GameInfo, Name, Score, Season, Side, Spread, Strict
from engine.rugby.events import Across, RugbyClock, RugbyPeriod
from engine.rugby.rules import (
    EXTRA_PERIOD_S,
    LAST_TIMED_PERIOD,
    SIN_BIN_S,
    elapsed_s,
    period_length_s,
    rugby_rules,
)
from engine.rugby.scoring import score_match_steps
from engine.rugby.signals import match_signals
from engine.rugby.state import (
    Absence,
    Ball,
    MatchSetup,
    MatchState,
    MatchStep,
    TackleSet,
    match_setup,
)
from engine.rules import LATEST_RULES_SEASON
from gainline import situations as football
from gainline.situation_fields import given_fields
from models.bundle import Models
from models.errors import UserError
from models.rugby.scenes import FIELD_LENGTH_M, HALF_S, LAST_TACKLE
from replay.cells import ColumnType

COLUMNS: dict[str, ColumnType] = {
    **dict.fromkeys(("period", "home_score", "away_score", "season", "tackle"), int),
    **dict.fromkeys(("home_players_off", "away_players_off"), int),
    **dict.fromkeys(("league", "clock", "possession", "home_team", "away_team"), str),
    **dict.fromkeys(("clock_s", "spread", "x", "y"), float),
    **dict.fromkeys(("postseason", "neutral_site", "back_to_back"), bool),
}
OWN_COLUMNS = COLUMNS.keys() - football.COLUMNS.keys()
ROWS_PER_BATCH = 1024
_PlayersOff = Annotated[int, Meta(ge=0, le=5)]


class RugbySituation(Strict, frozen=True, kw_only=True):
    """Without `tackle` and `x` it is a score and a clock, as a feed without tackles gives."""

    league: Literal["nrl"] = "nrl"
    tackle: Annotated[int, Meta(ge=0, le=LAST_TACKLE)] | None = None
    x: Annotated[float, Meta(ge=0, le=FIELD_LENGTH_M)] | None = None
    y: Across | None = None
    possession: Side = "home"
    back_to_back: bool = False
    period: RugbyPeriod = 1
    clock_s: RugbyClock = HALF_S
    home_score: Score = 0
    away_score: Score = 0
    home_players_off: _PlayersOff = 0
    away_players_off: _PlayersOff = 0
    home_team: Name = "Home"
    away_team: Name = "Away"
    spread: Spread | None = None
    season: Season = LATEST_RULES_SEASON
    postseason: bool = False
    neutral_site: bool = False

    def __post_init__(self) -> None:
        if (self.tackle is None) != (self.x is None) or (self.x is None and self.y is not None):
            raise ValueError("to place the ball, give both `tackle` and `x`")
        is_golden = rugby_rules(self.season, self.postseason).is_golden_point(self.period)
        if is_golden and self.home_score != self.away_score:
            raise ValueError("in golden point, that score has ended the match")


def typed_fields(options: Namespace) -> dict[str, Any]:
    own = {name: v for name in COLUMNS if (v := getattr(options, name, None)) is not None}
    return football.typed_fields(options) | own


def typed_situation(options: Namespace, **more: Any) -> RugbySituation:
    typed = typed_fields(options) | more
    if foreign := sorted(typed.keys() - COLUMNS.keys()):
        raise UserError(f"--{foreign[0].replace('_', '-')} is for football, not rugby league")
    try:
        return parse_situation(typed)
    except msgspec.ValidationError as error:
        raise UserError(f"for rugby league: {error}") from error


def parse_situation(fields: dict[str, Any]) -> RugbySituation:
    if str(fields.get("period")) == str(LAST_TIMED_PERIOD + 1):
        # A final's golden point has no clock to give.
        fields = {name: fields[name] for name in fields if name != "clock"}
        fields["clock_s"] = EXTRA_PERIOD_S
    given = given_fields(fields, longest_clock_min=HALF_S // 60)
    seen = msgspec.convert(given, RugbySituation, strict=False)
    if "clock_s" in given and seen.clock_s > period_length_s(seen.period):
        raise msgspec.ValidationError("a period of extra time has only 5 minutes")
    return seen


def situation_step(seen: RugbySituation) -> tuple[MatchStep, MatchSetup]:
    clock_s = min(seen.clock_s, period_length_s(seen.period))
    now_s, held = elapsed_s(seen.period, clock_s), None
    if seen.tackle is not None and seen.x is not None:
        ball = Ball(seen.tackle, seen.x, seen.y)
        held = TackleSet(1, seen.possession, seen.back_to_back, ball, now_s)
    # A player who is off is taken to be half way through the sin bin.
    home, away = (Absence(side, now_s + SIN_BIN_S / 2) for side in ("home", "away"))
    state = MatchState(
        period=seen.period,
        clock_s=clock_s,
        home_score=seen.home_score,
        away_score=seen.away_score,
        set=held,
        tracked=held is not None,
        absences=(home,) * seen.home_players_off + (away,) * seen.away_players_off,
    )
    about = ("home_team", "away_team", "season", "postseason", "neutral_site", "spread")
    info = GameInfo(revision=0, **{name: getattr(seen, name) for name in about})
    return MatchStep(None, state, state), match_setup("nrl", info)


def signals_at(situations: Sequence[RugbySituation], models: Models) -> Iterator[dict[str, Any]]:
    for start in range(0, len(situations), ROWS_PER_BATCH):
        steps = list(map(situation_step, situations[start : start + ROWS_PER_BATCH]))
        for scored in score_match_steps(steps, models):
            yield match_signals(scored, models)
