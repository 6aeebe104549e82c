"""A match's editable log, and where the match stands when no play tells."""

from collections.abc import Iterable

from msgspec.structs import replace

from engine.editable_log import EditableLog
from engine.events import FeedEvent, GameInfo, GameStatus
from engine.fixes import Fixes
from engine.rugby.events import RugbyPlay
from engine.rugby.fixed_present import fixed_step
from engine.rugby.rules import LAST_TIMED_PERIOD
from engine.rugby.state import KICKOFF, MatchSetup, MatchState, MatchStep, RugbyFlag, match_setup
from engine.rugby.transitions import advance, unknowns
from engine.state import Standing


class MatchLog(EditableLog[RugbyPlay, MatchStep, MatchSetup]):
    def __init__(self, facts: Iterable[FeedEvent] = (), league: str = "nrl") -> None:
        super().__init__(facts, league)

    def _setup_for(self, league: str, info: GameInfo | None) -> MatchSetup:
        return match_setup(league, info)

    def _advance(self, previous: MatchStep | None, play: RugbyPlay) -> MatchStep:
        return advance(previous.after if previous else KICKOFF, play, self.setup.rules)

    def _standing(self, status: GameStatus | None, last: MatchStep | None) -> MatchStep | None:
        state = last.after if last else KICKOFF
        flags: tuple[RugbyFlag, ...] = unknowns(state) if last else ("no_plays",)
        said = status.status if status else "scheduled"
        told = _with_score(state, status)
        if said == "final":
            if self._is_premature(state, told, has_plays=last is not None):
                return MatchStep(None, state, state, "in_progress", (*flags, "final_disputed"))
            held = state.set and replace(state.set, ball=None)
            final = replace(told, over=True, converting=None, set=held)
            return MatchStep(None, state, final, "final", unknowns(final) if last else flags)
        gained = told.home_score - state.home_score, told.away_score - state.away_score
        if min(gained) >= 0 and any(gained) and not state.over:
            ahead = replace(told, tracked=False, converting=None)
            standing: Standing = "delayed" if said == "delayed" else "in_progress"
            return MatchStep(None, ahead, ahead, standing, (*unknowns(ahead), "plays_behind"))
        if last and said != "delayed":
            return None
        return MatchStep(
            None, state, state, "scheduled" if said == "scheduled" else "delayed", flags
        )

    def _fixed(
        self, fixes: Fixes, fed: MatchStep, status: GameStatus | None, last: MatchStep | None
    ) -> MatchStep:
        return fixed_step(fixes, fed, status, last, self.setup.rules, self._standing)

    def _is_premature(self, state: MatchState, told: MatchState, has_plays: bool) -> bool:
        """Feeds call a final at the siren, with a conversion or golden point still to come."""
        rules = self.setup.rules
        if told == state and state.conversion_can_decide:
            return True
        if told.lead("home"):
            # The conversion after the call has levelled the score, and they have played on.
            levelled = min(state.home_score, state.away_score) >= max(
                told.home_score, told.away_score
            )
            return levelled and not state.over
        if self.setup.info and self.setup.info.other_competition:
            # Many have no golden point.
            return not rules.draws_stand
        golden_point_left = rules.golden_point_from is not None and state.period < LAST_TIMED_PERIOD
        return not rules.draws_stand or (has_plays and golden_point_left)


def _with_score(state: MatchState, status: GameStatus | None) -> MatchState:
    if status is None or status.home_score is None or status.away_score is None:
        return state
    return replace(state, home_score=status.home_score, away_score=status.away_score)
