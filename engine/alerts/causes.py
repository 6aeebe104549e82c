"""Whether a step meets a rule, and in which words. Nothing here remembers anything.

`share` is the part of its threshold that a cause must reach: all of it to raise an alert, and less
to keep one, so that a correction of a yard does not take an alert back.
"""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple

from engine.alerts import words
from engine.alerts.reading import Reading
from engine.alerts.rules import LeagueRules
from engine.captions import percent, team_name
from engine.events import Side, opponent
from engine.rugby.updates import RugbyGain, RugbyState
from engine.updates import AlertKind, ExTrySet, Gain, Momentum, Severity, Update
from models.grids import LEAST_CHANCE

SHARE_TO_KEEP = 0.7

_TRAINED_ON = ("trained_on", "ball_trained_on")


class Cause(NamedTuple):
    kind: AlertKind
    severity: Severity
    team: Side | None
    # The sentence, after its clock and score.
    words: str
    simulated: bool = False


def rests_on_simulation(signal: Update) -> bool:
    return "simulated" in (getattr(signal, name, None) for name in _TRAINED_ON)


def is_quiet(at: Reading, from_chance: float) -> bool:
    return max(at.chances.home, at.chances.away) > from_chance


def swing(at: Reading, rules: LeagueRules, share: float) -> Cause | None:
    rule, now = rules.swing, at.chances
    home, away = now.home - now.before.home, now.away - now.before.away
    size = max(abs(home), abs(away))
    if size < rule.change * share:
        return None
    team: Side = "home" if home > away else "away"
    if share == 1 and at.is_only_the_clock(team):
        return None
    # Where a tie has taken up one side's loss, that loss is the news.
    named = team if abs(home if team == "home" else away) > size - 0.02 else opponent(team)
    change = words.change(getattr(now.before, named), getattr(now, named))
    play = words.play(at).replace(f" by {team_name(at.state, named)}", "", 1)
    return Cause(
        "swing",
        "critical" if size >= rule.critical_change else rule.severity,
        team,
        f"{words.whose(at.state, named)} chance to win {change} on {play}",
        rests_on_simulation(now),
    )


def big_play(at: Reading, rules: LeagueRules, share: float) -> Cause | None:
    rule, gain, worth = rules.big_play, at.signal(Gain.signal), at.entry.home_points_added
    if gain is None:
        return None
    gained = gain.last_metres if isinstance(gain, RugbyGain) else gain.last_yards
    is_long = (gained or 0) >= rule.distance * share
    if not is_long and abs(worth) < rule.points_added * share:
        return None
    team: Side = "home" if worth > 0 else "away"
    rarity = 100 - (gain.last_percentile or 100)
    # A long gain that ends in a fumble is the other side's play.
    pays = team == at.signal(ExTrySet.signal).points_added_by
    if is_long and pays and rarity * share <= 100 - rule.percentile:
        remark = f", in the top {max(ceil(rarity), 1)}% from there" * bool(gain.last_percentile)
    elif abs(worth) >= rule.points_added * share:
        remark = f", worth {abs(worth):.1f} expected points to {team_name(at.state, team)}"
    else:
        return None
    return Cause(
        "big_play", rule.severity, team, words.play(at) + remark, rests_on_simulation(gain)
    )


def surge(at: Reading, rules: LeagueRules, share: float) -> Cause | None:
    """It is raised by crossing a threshold, and kept by being near it."""
    rule, now, was_match, was_set = rules.surge, at.signal(Momentum.signal), 0.0, 0.0
    if now is None or (abs(now.match) < rule.match * share and (now.set or 0) < rule.set * share):
        return None
    if share == 1:
        was = at.previous.signals.get(Momentum.signal) if at.previous else None
        if not isinstance(was, Momentum) or is_quiet(at, rule.quiet_from_chance):
            return None
        was_match, was_set = was.match, (was.set or 0) * (was.team == now.team)
    # The stronger of the two, so that a correction keeps to the one that was told.
    by_match = abs(now.match) / rule.match * (abs(was_match) < rule.match)
    by_set = (now.set or 0) / rule.set * (was_set < rule.set)
    if max(by_match, by_set) < share:
        return None
    team, said = _match_surge(at, now) if by_match > by_set else _set_surge(at, now)
    if share == 1 and at.is_only_the_clock(team):
        return None
    return Cause("surge", rule.severity, team, said, rests_on_simulation(now))


def _match_surge(at: Reading, momentum: Momentum) -> tuple[Side, str]:
    team: Side = "home" if momentum.match > 0 else "away"
    lead = f"{abs(momentum.match):.0f} expected points up on recent play"
    return team, f"momentum is with {team_name(at.state, team)}, {lead}"


def _set_surge(at: Reading, momentum: Momentum) -> tuple[Side, str]:
    chance: float = at.signal(ExTrySet.signal).value
    usual = percent(max(chance - (momentum.set or 0), LEAST_CHANCE))
    goal = "a try in this set" if isinstance(at.state, RugbyState) else "a touchdown on this drive"
    said = f"chance of {goal} is up to {percent(chance)}, against the usual {usual}"
    return momentum.team, f"{words.whose(at.state, momentum.team)} {said}"


def game_over(at: Reading, rules: LeagueRules, share: float) -> Cause | None:
    rule, now, state = rules.game_over, at.chances, at.state
    team: Side = "home" if now.home > now.away else "away"
    chance = max(now.home, now.away)
    # A small move in so small a chance is a large share of it.
    if (1 - chance) * share**3 > 1 - rule.chance + 1e-9 or (state.period or 0) < rule.from_period:
        return None
    leads = (state.home_score > state.away_score) == (team == "home")
    if not leads or state.home_score == state.away_score:
        return None
    said = f"the game is as good as over, with {team_name(state, team)} at {percent(chance)} to win"
    return Cause("game_over", rule.severity, team, said, rests_on_simulation(now))


def back_on(at: Reading, rules: LeagueRules, share: float, team: Side) -> Cause | None:
    """`team` was as good as beaten."""
    chance: float = getattr(at.chances, opponent(team))
    if 1 - chance < (1 - rules.game_over.back_on_chance) * share:
        return None
    fall = f"{words.whose(at.state, opponent(team))} chance to win down to {percent(chance)}"
    said = f"the game is back on, with {fall}"
    return Cause("swing", "critical", team, said, rests_on_simulation(at.chances))


def final(at: Reading, rules: LeagueRules) -> Cause | None:
    state = at.state
    if state.status != "final":
        return None
    margin = state.home_score - state.away_score
    team: Side | None = "home" if margin > 0 else "away" if margin else None
    said = f"{team_name(state, team)} won by {abs(margin)}" if team else "it ended level"
    return Cause("game_over", rules.game_over.severity, team, said)


Judge = Callable[[Reading, LeagueRules, float], Cause | None]
# A play that meets several raises the first.
OF_A_PLAY: dict[AlertKind, Judge] = {"swing": swing, "big_play": big_play, "surge": surge}
JUDGES: dict[AlertKind, Judge] = OF_A_PLAY | {"game_over": game_over}
