"""What an ESPN summary says of its plays: their sequence numbers, and the home side's chance."""

import json
from itertools import pairwise

import msgspec
import polars as pl

from engine.events import MARKER_KINDS
from replay.archives import Member
from replay.files import InputError
from streams.espn import kinds
from streams.espn.shapes import Header, Row, Shape
from streams.espn.summary import MAX_DOCUMENT_BYTES

SCHEMA = pl.Schema(
    {"game": pl.String, "play": pl.String, "sequence": pl.String, "home_win": pl.Float64}
)


class _Row(Row, frozen=True):
    sequence_number: str | int | None = None


class _Drive(Shape, frozen=True):
    plays: list[object] | None = None


class _Drives(Shape, frozen=True):
    previous: list[_Drive | None] | None = None
    current: _Drive | None = None


class _Chance(Shape, frozen=True):
    play_id: str | int | None = None
    home_win_percentage: float | None = None
    tie_percentage: float | None = None

    @property
    def home_win(self) -> float | None:
        home, decided = self.home_win_percentage, 1 - (self.tie_percentage or 0)
        usable = home is not None and 0 <= home <= 1 and decided > 0
        return min(home / decided, 1.0) if home is not None and usable else None


class _Summary(Shape, frozen=True, rename={"espn_wp": "espnWP"}):
    header: Header
    drives: _Drives | None = None
    winprobability: list[_Chance] | None = None
    espn_wp: list[_Chance] | None = None


def espn_forecasts(member: Member) -> pl.DataFrame:
    """ESPN gives its chance after each play, so the one at a snap is from the entry before."""
    summary = _decode(member)
    chances = summary.winprobability or summary.espn_wp or []
    before: dict[str, float | None] = {}
    for earlier, later in pairwise(chances):
        # An entry that is repeated would follow its own play's result.
        before.setdefault(str(later.play_id), earlier.home_win)
    drives, rows = summary.drives or _Drives(), {}
    for drive in filter(None, [*(drives.previous or []), drives.current]):
        for fields in drive.plays or []:
            try:
                row = msgspec.convert(fields, _Row, strict=False)
            except msgspec.ValidationError:
                continue
            if kinds.kind_of(row, kinds.ruling(row)) not in MARKER_KINDS:
                rows[str(row.id)] = row.sequence_number and str(row.sequence_number)
    game = str(summary.header.id)
    values = [(game, play, number or None, before.get(play)) for play, number in rows.items()]
    return pl.DataFrame(values, schema=SCHEMA, orient="row")


def _decode(member: Member) -> _Summary:
    if len(member.content) > MAX_DOCUMENT_BYTES:
        raise InputError(f"{member.path} is over the limit of {MAX_DOCUMENT_BYTES} bytes")
    try:
        document = json.loads(member.content)
        return msgspec.convert(document.get("gamepackageJSON", document), _Summary, strict=False)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"cannot read ESPN's chances in {member.path}: {error}") from error
