"""What Gainline publishes for rugby league. A field that football has too keeps its name."""

from typing import Literal

from msgspec import Struct, field

from engine.events import Fixable, Side
from engine.rugby.events import RugbyKind
from engine.rugby.state import RugbyFlag
from engine.state import Standing
from engine.updates import (
    Alert,
    Chances,
    ExTrySet,
    Form,
    Momentum,
    Scoreline,
    SideForm,
    State,
    Update,
    WinProbability,
    name_signals,
)
from models.rugby.model import TrainedOn
from models.rugby.scenes import Choice

RugbyPhase = Literal["set", "kick", "conversion", "restart", "over"]
_LEAST_CHANCE_OF_A_KICK = 0.1


class RugbyState(Update, kw_only=True, tag="state"):
    """The match after the play. `x` is in metres from the line that `possession` defends."""

    status: Standing
    home_team: str | None
    away_team: str | None
    home_name: str | None
    away_name: str | None
    home_color: str | None
    away_color: str | None
    home_score: int
    away_score: int
    golden_point: bool
    phase: RugbyPhase | None
    possession: Side | None
    set: int | None
    tackle: int | None
    back_to_back: bool | None
    x: float | None
    y: float | None
    home_players_off: int
    away_players_off: int
    home_penalties: int
    away_penalties: int
    order: float | None
    kind: RugbyKind | None
    team: Side | None
    metres: float | None
    text: str | None
    flags: tuple[RugbyFlag, ...]
    simulated: bool
    models: str
    in_sample: bool
    spread: float | None = None
    fixed: tuple[Fixable, ...] = ()
    feed_home_score: int | None = None
    feed_away_score: int | None = None


class RugbyWinProbability(WinProbability, kw_only=True, tag="win_probability"):
    """`ball_trained_on` is for the part that the ball's place plays, and null where it has none."""

    ball_trained_on: TrainedOn | None


class RugbyScoreline(Scoreline, kw_only=True, tag="scoreline"):
    """Item n - 1 of `home_by` is the chance that home wins by n or more."""

    home_by: list[float]
    away_by: list[float]
    effectively_over: bool
    ball_trained_on: TrainedOn | None


class RugbyExTrySet(ExTrySet, kw_only=True, tag="ex_try_set"):
    """The chance that `team` ends this set, or its next play, with a try."""

    trained_on: TrainedOn


class RugbyMomentum(Momentum, kw_only=True, tag="momentum"):
    """`set` is for `team`, in units of exTrySet. `match` is for home, in points."""

    trained_on: TrainedOn


class RugbyGain(Update, kw_only=True, tag="gain"):
    """Metres on the next play if the ball is carried and kept, and how the last carry ranked."""

    team: Side | None = None
    mean: float | None = None
    q10: int | None = None
    q25: int | None = None
    q50: int | None = None
    q75: int | None = None
    q90: int | None = None
    loss: float | None = None
    last_metres: float | None = None
    last_percentile: float | None = None
    big_play: bool = False
    trained_on: TrainedOn


class RugbySideForm(SideForm, frozen=True):
    """DVOA, in percentage points of exTrySet a play. A good defence's is negative."""

    defence_over_average: float | None = None
    plays: int = 0


class RugbyForm(Form, kw_only=True, tag="form"):
    """`trained_on` is for the DVOA, and null until there is one."""

    home: RugbySideForm
    away: RugbySideForm
    trained_on: TrainedOn | None = None


class LastTackleOption(Struct, frozen=True, gc=False):
    """How often a side chooses this from here, and what it is worth if it does."""

    chance: float
    expected_points: float
    ex_try_set: float
    # Only in the last five minutes and in extra time.
    result: Chances | None = None


class RugbyDecision(Update, kw_only=True, tag="decision"):
    """What `team` may do with its last tackle."""

    team: Side | None = None
    situation: Literal["last_tackle"] | None = None
    advice: Choice | Literal["field_goal"] | None = None
    edge: float | None = None
    edge_unit: Literal["points", "win_probability"] | None = None
    # By choice. They are not fields of their own, because every update has a `run`.
    options: dict[Choice, LastTackleOption] = field(default_factory=dict)
    text: str | None = None
    trained_on: TrainedOn

    def weighed(self) -> dict[Choice, LastTackleOption]:
        """A kick that sides seldom make from here has a value that little vouches for."""
        return {
            choice: option
            for choice, option in self.options.items()
            if choice == "run" or option.chance >= _LEAST_CHANCE_OF_A_KICK
        }


AnyState = State | RugbyState
RugbyUpdate = (
    RugbyState
    | RugbyWinProbability
    | RugbyScoreline
    | RugbyExTrySet
    | RugbyMomentum
    | RugbyGain
    | RugbyForm
    | RugbyDecision
    | Alert
)
name_signals(RugbyUpdate.__args__)
