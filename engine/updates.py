"""What Gainline publishes. The JSON Schema is generated from these."""

from collections.abc import Iterable
from typing import ClassVar, Literal

from msgspec import Struct

from engine.events import Fixable, Mode, PlayKind, Side
from engine.state import Flag, Stage, Standing
from models.lookahead import Choice
from models.punt_outlook import ReturnChoice

AlertKind = Literal["swing", "big_play", "surge", "punt", "decision", "game_over"]
Severity = Literal["info", "notable", "critical"]


class Times(Struct, gc=False):
    """Unix seconds, by the worker's clock."""

    received_s: float = 0
    published_s: float = 0


class Update(Struct, kw_only=True, tag_field="signal", gc=False):
    """The fields that every signal has. Those with a default are filled in on publishing."""

    signal: ClassVar[str]

    v: Literal[1] = 1
    league: str = ""
    game: str = ""
    seq: int = 0
    play: str | None
    period: int | None
    clock_s: float | None
    mode: Mode = "live"
    run: str = ""
    current: bool = False
    revised: bool = False
    deleted: bool = False
    times: Times | None = None


class State(Update, kw_only=True, tag="state"):
    """The game after the play. `possession` is the side that snaps or kicks next."""

    status: Standing
    home_team: str | None
    away_team: str | None
    home_name: str | None
    away_name: str | None
    home_color: str | None
    away_color: str | None
    overtime: int | None
    must_go_for_two: bool
    home_score: int
    away_score: int
    phase: Stage | None
    possession: Side | None
    down: int | None
    distance: int | None
    yards_to_goal: int | None
    home_timeouts: int | None
    away_timeouts: int | None
    order: float | None
    kind: PlayKind | None
    yards: int | None
    text: str | None
    flags: tuple[Flag, ...]
    models: str
    in_sample: bool
    spread: float | None = None
    fixed: tuple[Fixable, ...] = ()
    feed_home_score: int | None = None
    feed_away_score: int | None = None


class Chances(Struct, frozen=True, gc=False):
    home: float
    away: float
    tie: float


class WinProbability(Update, kw_only=True, tag="win_probability"):
    """After the play. `before` is at its snap, and `added` is the change in `home`."""

    home: float
    away: float
    tie: float
    before: Chances
    added: float
    prior: Literal["spread", "ratings", "none"]
    in_sample: bool


class Scoreline(Update, kw_only=True, tag="scoreline"):
    """The final home margin, and each side's expected final score."""

    mean: float
    q10: int
    q50: int
    q90: int
    home_expected: float
    away_expected: float


class ExTrySet(Update, kw_only=True, tag="ex_try_set"):
    """The chance that `team` ends this possession, or its next play, with a touchdown."""

    team: Side
    value: float
    next_play: float
    expected_points: float
    points_added: float
    points_added_by: Side


class Momentum(Update, kw_only=True, tag="momentum"):
    """`set` is for `team`, in units of exTrySet. `match` is for home, in points."""

    team: Side
    set: float | None
    match: float


class YardsForecast(Update, kw_only=True):
    """Null where the next play is no snap from scrimmage, or its spot is unknown."""

    team: Side | None = None
    mean: float | None = None
    q10: int | None = None
    q25: int | None = None
    q50: int | None = None
    q75: int | None = None
    q90: int | None = None
    loss: float | None = None
    first_down: float | None = None


class Gain(YardsForecast, kw_only=True, tag="gain"):
    """Yards on the next play if it is a run or a pass, and how the last one ranked."""

    last_yards: int | None = None
    last_percentile: float | None = None


class RunForecast(YardsForecast, kw_only=True, tag="run_forecast"):
    """Yards on the next play if it is a designed run, and how the last play ranked as a run."""

    ten_or_more: float | None = None
    touchdown: float | None = None
    fitted_to: Literal["team", "league"] | None = None
    last_yards: int | None = None
    last_percentile: float | None = None


class SideForm(Struct, frozen=True, gc=False):
    """Ratings are pre-game, in points better than an average team. The rest is of this game."""

    rating: float | None = None
    offence_rating: float | None = None
    defence_rating: float | None = None
    value_over_average: float | None = None
    yards_per_rush: float | None = None
    yards_per_pass: float | None = None
    points_off_turnovers: int | None = None


class Form(Update, kw_only=True, tag="form"):
    """`rated_margin` is for home, from ratings that have seen the games up to `rated_through`."""

    home: SideForm
    away: SideForm
    rated_margin: float | None = None
    rated_through: str | None = None


class Option(Struct, frozen=True, gc=False):
    """The game's chances if this is chosen, and the chance that the attempt itself comes off."""

    home: float
    away: float
    tie: float
    success: float | None


class Preview(Struct, frozen=True, gc=False):
    """A fourth down that may follow this third."""

    distance: int
    yards_to_goal: int
    advice: Choice
    go_edge: float | None


class Decision(Update, kw_only=True, tag="decision"):
    """What `team` should do on this fourth down or try, or on the fourth down after this third."""

    team: Side | None = None
    situation: Literal["third_down", "fourth_down", "try"] | None = None
    advice: Choice | None = None
    edge: float | None = None
    go_edge: float | None = None
    go: Option | None = None
    punt: Option | None = None
    field_goal: Option | None = None
    extra_point: Option | None = None
    two_point: Option | None = None
    go_within: int | None = None
    previews: tuple[Preview, ...] = ()
    text: str | None = None


class ReturnRisk(Update, kw_only=True, tag="return_risk"):
    """What will come of a punt for `team`, the receivers. A yard line counts from their goal."""

    # The defaults let an update that release 0.2 stored be read.
    source: Literal["tracking", "play_by_play"] = "tracking"
    flight: Literal["ahead", "in_air", "over"] = "in_air"
    frame: int | None = None
    team: Side
    zero_or_loss: float
    turnover: float | None = None
    ball_lost: float | None = None
    q10: int | None = None
    q25: int | None = None
    q50: int | None = None
    q75: int | None = None
    q90: int | None = None
    advice: ReturnChoice | None = None
    return_yard_line: float | None = None
    fair_catch_yard_line: float | None = None
    bail_yard_line: float | None = None
    return_chance: float | None = None
    fair_catch_chance: float | None = None
    bail_chance: float | None = None
    landing_yard_line: float | None = None
    hang_s: float | None = None
    flight_s: float | None = None
    lands_in_s: float | None = None
    kick_x: float | None = None
    kick_y: float | None = None
    ball_x: float | None = None
    ball_y: float | None = None
    ball_estimated: bool | None = None
    returner_x: float | None = None
    returner_y: float | None = None
    cover_x: tuple[float, ...] | None = None
    cover_y: tuple[float, ...] | None = None
    players_missing: int | None = None
    landing_x: float | None = None
    landing_y: float | None = None
    landing_error_yd: float | None = None
    simulated: bool
    in_sample: bool


class Alert(Update, kw_only=True, tag="alert"):
    """Something for a person to look at. The newest update with an `id` replaces the others."""

    id: str
    kind: AlertKind
    # `kind`, and any other that the same play met: it raises only one of these alerts.
    kinds: tuple[AlertKind, ...]
    severity: Severity
    team: Side | None
    text: str
    ttl_s: float
    withdrawn: bool = False
    ended: bool = False
    # The frame that raised it. Null for an alert from plays.
    frame: int | None = None
    # It rests on simulated tracking or tackles, or on a model trained on them.
    simulated: bool = False


def name_signals(types: Iterable[type[Update]]) -> None:
    for each in types:
        each.signal = str(each.__struct_config__.tag)


AnyUpdate = (
    State
    | WinProbability
    | Scoreline
    | ExTrySet
    | Momentum
    | Gain
    | RunForecast
    | Form
    | Decision
    | ReturnRisk
    | Alert
)
SIGNAL_TYPES: tuple[type[Update], ...] = AnyUpdate.__args__
name_signals(SIGNAL_TYPES)
# Those that have a value for a game's present. Alerts come and go, several at a time.
SIGNALS = tuple(each.signal for each in SIGNAL_TYPES if each is not Alert)
