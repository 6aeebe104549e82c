"""A past game from its rows."""

from engine.events import GameInfo, GameStatus
from engine.wire import GameKey
from replay.files import Report
from replay.rows import GAPS_OF_A_WHOLE_FILE, Row, Scores, plays_from_rows
from streams.documents import GameDocument


def past_game(
    key: GameKey,
    info: GameInfo,
    rows: list[Row],
    final: Scores | None,
    report: Report,
    most_gaps: int = GAPS_OF_A_WHOLE_FILE,
) -> GameDocument:
    plays = plays_from_rows(rows, final, report, most_gaps)
    status = None
    if final:
        status = GameStatus(revision=0, status="final", home_score=final[0], away_score=final[1])
    times = {row.id: row.snapped_at_s for row, _ in plays if row.snapped_at_s is not None}
    return GameDocument(key, info, [play for _, play in plays], status, times)
