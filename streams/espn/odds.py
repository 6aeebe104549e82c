"""The pre-game line, from the bookmakers in `pickcenter`."""

from collections.abc import Iterator

import msgspec

from streams.espn.shapes import Odds

_decoder = msgspec.json.Decoder(Odds, strict=False)


def spread_and_total(pickcenter: list[msgspec.Raw]) -> tuple[float | None, float | None]:
    """The consensus if there is one, or else the first given. A positive spread favours home."""
    lines = sorted(_pregame_lines(pickcenter), key=lambda odds: _provider(odds) != "consensus")
    spreads = (spread for spread in map(_spread, lines) if spread is not None)
    totals = (odds.over_under for odds in lines if 10 <= (odds.over_under or 0) <= 150)
    return next(spreads, None), next(totals, None)


def _pregame_lines(pickcenter: list[msgspec.Raw]) -> Iterator[Odds]:
    for raw in pickcenter:
        try:
            odds = _decoder.decode(raw)
        except (msgspec.DecodeError, UnicodeDecodeError):
            continue
        # A live line already holds the score, which would then count twice.
        if "live" not in _provider(odds):
            yield odds


def _provider(odds: Odds) -> str:
    return odds.provider.name.lower() if odds.provider else ""


def _spread(odds: Odds) -> float | None:
    if odds.spread is None or not abs(odds.spread) <= 70:
        return None
    return 0.0 - odds.spread
