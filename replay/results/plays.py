"""Results and box scores from play-by-play, counted by the engine's own rules."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from engine.events import (
    MARKER_KINDS,
    FeedEvent,
    GameInfo,
    GameStatus,
    LogRow,
    Play,
    Side,
    opponent,
)
from engine.form import FootballTally, taken_by, tally_after
from engine.play_log import PlayLog
from engine.state import TOUCHDOWN_POINTS, Step
from engine.wire import GameKey
from models.ratings.days import day_of
from models.team_names import keys_in_feed
from replay.files import Report
from replay.results.layout import ABOUT, with_rates

_SIDES: tuple[Side, Side] = ("home", "away")
_COUNTED = (
    *("rushes", "rush_yards", "passes", "pass_yards", "plays", "yards", "possessions", "punts"),
    *("points", "points_margin", "touchdowns", "touchdowns_margin", "defensive_touchdowns"),
    "non_scoring_turnovers",
)
_SCHEMA = ABOUT | {f"{side}_{name}": pl.Float64() for side in _SIDES for name in _COUNTED}


def read_games(
    games: Iterable[tuple[GameKey, Sequence[FeedEvent]]], box_scores: bool, report: Report
) -> pl.DataFrame:
    """Each game's facts, without the revisions that were superseded."""
    rows, unfinished = [], []
    for key, facts in games:
        info = next((fact for fact in facts if isinstance(fact, GameInfo)), None)
        if info is None:
            report(f"game {key.game} is left out: it has no `game` event to name its teams")
        elif any(getattr(fact, "simulated", False) for fact in facts):
            report(f"game {key.game} is left out: it is simulated")
        elif not (info.preseason or info.other_competition):
            rows.append(_about(key.league, info) | _outcome(key.league, facts, box_scores))
            if "home_score" not in rows[-1] and any(isinstance(fact, LogRow) for fact in facts):
                unfinished.append(key.game)
    report_unfinished(unfinished, report)
    return with_rates(pl.DataFrame(rows, schema=_SCHEMA))


def report_unfinished(games: Sequence[str], report: Report) -> None:
    if games:
        more = f" and {len(games) - 1:,} more" * (len(games) > 1)
        report(f"left out for having plays but no final score: game {games[0]}{more}")


def _about(league: str, info: GameInfo) -> dict[str, Any]:
    return {
        "league": league,
        "season": info.season,
        "day": day_of(info.date) if info.date else None,
        "week": info.week,
        "postseason": info.postseason,
        "neutral": info.neutral_site,
        "home_key": keys_in_feed(league, info.home_team, info.home_name)[0],
        "away_key": keys_in_feed(league, info.away_team, info.away_name)[0],
        "home_name": info.home_name or info.home_team,
        "away_name": info.away_name or info.away_team,
    }


def _outcome(league: str, facts: Sequence[FeedEvent], box_scores: bool) -> dict[str, Any]:
    final = next((f for f in facts if isinstance(f, GameStatus) and f.status == "final"), None)
    if final is None or not (final.home_score or final.away_score):
        return {}
    found: dict[str, Any] = {"home_score": final.home_score, "away_score": final.away_score}
    if box_scores and any(isinstance(fact, Play) for fact in facts):
        for side, counts in _box_score(PlayLog(facts, league).steps, final).items():
            found |= {f"{side}_{name}": counts[name] for name in _COUNTED}
    return found


def _box_score(steps: Sequence[Step], final: GameStatus) -> dict[Side, Counter[str]]:
    box = {side: Counter[str]() for side in _SIDES}
    tally, holder = FootballTally(), None
    for step in steps:
        if step.play is None or step.play.kind in MARKER_KINDS:
            continue
        tally, ball = tally_after(step, None, tally), step.before.ball
        own, defender = box[ball.attacker], opponent(ball.attacker)
        if ball.stage == "scrimmage" and holder != ball.attacker:
            own["possessions"] += 1
        holder = ball.attacker if ball.stage == "scrimmage" else None
        if ball.stage == "try":
            continue
        lead_gained = step.after.lead(ball.attacker) - step.before.lead(ball.attacker)
        is_punt = step.play.kind == "punt"
        own["punts"] += is_punt
        if lead_gained >= TOUCHDOWN_POINTS:
            own["touchdowns"] += 1
        elif lead_gained <= -TOUCHDOWN_POINTS and is_punt:
            box[defender]["touchdowns"] += 1
        elif lead_gained <= -TOUCHDOWN_POINTS:
            own["defensive_touchdowns"] += 1
            own["defensive_points"] += TOUCHDOWN_POINTS
        elif lead_gained == -2:
            own["defensive_points"] += 2
        elif taker := taken_by(step, step.play):
            box[opponent(taker)]["non_scoring_turnovers"] += 1
    scores = (final.home_score, final.away_score)
    for side, score, ran in zip(_SIDES, scores, (tally.home, tally.away), strict=True):
        own = box[side]
        own.update({name: getattr(ran, name) for name in _COUNTED[:4]})
        own["plays"], own["yards"] = ran.rushes + ran.passes, ran.rush_yards + ran.pass_yards
        own["points"] = (score or 0) - box[opponent(side)]["defensive_points"]
        own["points_margin"] = own["points"] - own["defensive_points"]
        own["touchdowns_margin"] = own["touchdowns"] - own["defensive_touchdowns"]
    return box
