"""A past game as a reader hands it over."""

from msgspec import Struct

from engine.events import FeedEvent, GameInfo, GameStatus, Play
from replay.files import Report
from replay.rows import Row, Scores, plays_from_rows


class PastGame(Struct):
    id: str
    info: GameInfo
    plays: list[Play]
    # None if the file stops before the end.
    final: GameStatus | None
    snapped_at_s: dict[str, float] = {}

    def events(self) -> list[FeedEvent]:
        return [self.info, *self.plays, *([self.final] if self.final else [])]


def past_game(
    game_id: str,
    info: GameInfo,
    rows: list[Row],
    final: Scores | None,
    report: Report,
) -> PastGame:
    plays = plays_from_rows(rows, final, report)
    status = None
    if final:
        status = GameStatus(revision=0, status="final", home_score=final[0], away_score=final[1])
    times = {row.id: row.snapped_at_s for row, _ in plays if row.snapped_at_s is not None}
    return PastGame(game_id, info, [play for _, play in plays], status, times)
