"""One game's alerts from its plays: when each is raised, revised, ended or withdrawn.

Only news raises one: the newest play, or a situation entered by hand, that is not backfill. Any
change can revise or withdraw one. All that this depends on is the timeline and `memory`, both of
which a recovered game has, so it gives the same alerts as if it had never stopped.
"""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple, get_args

from msgspec.structs import replace

from engine.alerts.advice import advice_at, cause_of
from engine.alerts.causes import JUDGES, OF_A_PLAY, SHARE_TO_KEEP, Cause, back_on, final, game_over
from engine.alerts.memory import Memory, Said, remembering
from engine.alerts.reading import Reading, find_play, last_play, present_reading
from engine.alerts.rules import LeagueRules, Rule
from engine.alerts.telling import FINAL, moment_of, said_of, said_of_final
from engine.events import Deletion, FeedEvent, Fix, GameStatus, LogRow, opponent
from engine.timeline import Entry, Publication, Timeline
from engine.updates import AlertKind, Severity

_SEVERITIES = get_args(Severity)


class Before(NamedTuple):
    """The game as an event found it."""

    last: Reading | None
    present: Entry | None
    on_air: bool


class AlertDesk:
    def __init__(self, game: str, rules: LeagueRules) -> None:
        self._memory: Memory = ()
        self._game, self._rules = game, rules
        self._out: list[Publication] = []

    def after(
        self,
        event: FeedEvent,
        changes: Sequence[Publication],
        before: Before,
        timeline: Timeline,
        memory: Memory,
    ) -> tuple[list[Publication], Memory]:
        """The alerts for an event that has changed the game, and what to remember after it."""
        assert timeline.present is not None
        self._out, self._memory, last = [], memory, last_play(timeline)
        now = present_reading(timeline.present, last)
        by_hand, live = "situation" in now.state.fixed, not event.backfill
        is_last = isinstance(event, LogRow) and last is not None and event.id == last.entry.play
        is_new = is_last and _follows(last, before.last)
        moved = _is_by_hand(event) or (not by_hand and (is_new or isinstance(event, GameStatus)))
        if self._memory:
            self._reconsider(event, changes, timeline.entries, now, last)
        was_final = before.present is not None and before.present.standing == "final"
        is_behind = "plays_behind" in now.state.flags
        is_over = was_final and now.state.status == "final"
        is_news = live and (moved if by_hand else is_last) and not (is_behind or is_over)
        if is_news and last and not by_hand:
            self._raise_play(last, None if is_new else before.last)
        self._advise(now, moved, live, is_news)
        if now.state.status != "final":
            if is_news and not (now.is_doubted or "under_review" in now.state.flags):
                self._raise_back_on(now)
                self._raise_game_over(now)
        elif live and not was_final and (is_news or (before.on_air and (last or by_hand))):
            self._raise_final(now)
        return self._out, self._memory

    def _raise_play(self, at: Reading, corrected: Reading | None) -> None:
        if at.is_pause:
            return
        causes = [cause for cause in self._causes(at) if self._has_cooled(cause, at)]
        if not causes or at.is_worth_doubted:
            return
        told = [s for s in self._memory if s.subject == at.entry.play and s.kind in OF_A_PLAY]
        if any(not said.withdrawn for said in told):
            return
        if corrected and not told:
            # Whatever held it back the first time, it is no longer news.
            met = {cause.kind for cause in self._causes(corrected)}
            causes = [cause for cause in causes if cause.kind not in met]
        if causes:
            self._raise(said_of(causes[0], at, tuple(cause.kind for cause in causes)))

    def _causes(self, at: Reading) -> list[Cause]:
        found = (judge(at, self._rules, 1) for judge in OF_A_PLAY.values())
        return [cause for cause in found if cause and self._rule(cause.kind).enabled]

    def _raise_game_over(self, now: Reading) -> None:
        cause = game_over(now, self._rules, 1)
        if cause is None or cause.team is None or self._has_called(cause):
            return
        if not now.is_only_the_clock(cause.team) and self._has_cooled(cause, now):
            self._raise(said_of(cause, now))

    def _raise_back_on(self, now: Reading) -> None:
        call = self._standing_call()
        if call is None or call.team is None or now.is_only_the_clock(opponent(call.team)):
            return
        if self._rules.swing.enabled and (
            cause := back_on(now, self._rules, 1, opponent(call.team))
        ):
            said = said_of(cause, now)
            self._raise(replace(said, subject=f"{said.subject}-back-on", back_on=True))

    def _standing_call(self) -> Said | None:
        """The latest word that the game is over, unless it has been back on since."""
        for said in reversed(self._memory):
            if (said.kind == "game_over" or said.back_on) and not said.withdrawn:
                return None if said.back_on else said
        return None

    def _raise_final(self, now: Reading) -> None:
        if (cause := final(now, self._rules)) and not self._has_called(cause):
            self._raise(said_of_final(cause, now))

    def _has_called(self, cause: Cause) -> bool:
        call = self._standing_call()
        return not self._rules.game_over.enabled or (call is not None and call.team == cause.team)

    def _has_cooled(self, cause: Cause, at: Reading) -> bool:
        """Only the same side's alerts hold it back, and none if it has risen to critical."""
        rank, cooldown_s = _SEVERITIES.index(cause.severity), self._rule(cause.kind).cooldown_s
        has_risen = cause.severity == "critical" and self._rule(cause.kind).severity != "critical"
        return has_risen or not any(
            cause.kind in said.kinds
            and said.team == cause.team
            and not said.withdrawn
            and _SEVERITIES.index(said.severity) >= rank
            and at.game_s_since(said.elapsed_s, said.position) < cooldown_s
            for said in self._memory
        )

    def _reconsider(
        self,
        event: FeedEvent,
        changes: Sequence[Publication],
        entries: Sequence[Entry],
        now: Reading,
        last: Reading | None,
    ) -> None:
        changed = {change.value.play for change in changes if change.revised}
        if isinstance(event, Fix) and last:
            changed.add(last.entry.play)
        for said in self._memory:
            is_touched = said.play is None or said.play in changed
            if not is_touched or said.withdrawn or said.kind == "decision":
                continue
            if said.play is None and said.subject == FINAL:
                cause = final(now, self._rules)
                self._correct(said, cause and said_of_final(cause, now), now)
            elif said.play is None:
                # Entered by hand: a situation with no later clock is its correction.
                if now.entry.elapsed_s <= said.elapsed_s:
                    self._correct(said, self._judged_again(said, now), now)
            elif last and last.entry.play == said.play:
                self._correct(said, self._judged_again(said, last), now)
            elif not said.fixed or (isinstance(event, LogRow | Deletion) and event.id == said.play):
                at = find_play(said.play, entries)
                revised = self._judged_again(said, at) if at else None
                # The play has the feed's score, which the operator had overruled.
                self._correct(said, said if revised and "score" in said.fixed else revised, now)

    def _judged_again(self, said: Said, at: Reading) -> Said | None:
        rules = self._rules
        if said.back_on and said.team:
            found = [back_on(at, rules, SHARE_TO_KEEP, said.team)]
        else:
            kinds = () if at.is_pause and said.kind in OF_A_PLAY else said.kinds
            judges = (JUDGES[kind] for kind in kinds)
            found = [judge(at, rules, 1) or judge(at, rules, SHARE_TO_KEEP) for judge in judges]
        held = [cause for cause in found if cause]
        if not held or (held[0].kind, held[0].team) != (said.kind, said.team):
            return None
        revised = said_of(held[0], at, tuple(cause.kind for cause in held))
        return replace(revised, subject=said.subject, back_on=said.back_on)

    def _correct(self, said: Said, revised: Said | None, now: Reading) -> None:
        if revised is None:
            revised = replace(said, withdrawn=True, situation=None)
        elif revised.facts == said.facts:
            return
        # Game time runs no faster than a watch, so at least this much of its life has gone.
        spent_s = max(now.entry.elapsed_s - said.elapsed_s, 0)
        ttl_s = max(self._rule(said.kind).ttl_s - spent_s, 0.0)
        self._memory = remembering(self._memory, revised)
        self._out.append(Publication(revised.alert(self._game, ttl_s), revised=True))

    def _advise(self, now: Reading, moved: bool, live: bool, is_news: bool) -> None:
        rule, advice = self._rules.decision, advice_at(now, self._rules)
        held = next(filter(attrgetter("situation"), self._memory), None)
        if held and advice and advice.team == held.team and (live or not moved):
            steps_up = (held.situation, advice.situation) == ("third_down", "fourth_down")
            stays = held.situation == advice.situation
            if moved:
                # Advice on a third down is for the fourth, so there it gives way to the exact call.
                goes_on = steps_up or (stays and now.is_pause)
            else:
                was_moved = held.play != held.subject
                goes_on = advice.share >= SHARE_TO_KEEP or (stays and was_moved)
            if goes_on:
                said = said_of(cause_of(now, advice, self._rules), now)
                said = replace(said, subject=held.subject, situation=advice.situation)
                if not live:
                    self._correct(held, said, now)
                elif said.words != held.words:
                    self._raise(said)
                return
        if held and moved:
            moment = moment_of(now)
            self._raise(replace(held, situation=None, ended=True, **moment), current=live)
        elif held:
            self._correct(held, None, now)
        if is_news and rule.enabled and advice and advice.share >= 1:
            cause = cause_of(now, advice, self._rules)
            # After a foul, the new call takes the place of the one that has just ended.
            if held or self._has_cooled(cause, now):
                self._raise(replace(said_of(cause, now), situation=advice.situation))

    def _raise(self, said: Said, current: bool = True) -> None:
        key = said.kind, said.subject, said.play
        revised = any((held.kind, held.subject, held.play) == key for held in self._memory)
        self._memory = remembering(self._memory, said)
        alert = said.alert(self._game, 0.0 if said.ended else self._rule(said.kind).ttl_s)
        self._out.append(Publication(alert, current, revised))

    def _rule(self, kind: AlertKind) -> Rule:
        rule: Rule = getattr(self._rules, kind)
        return rule


def _follows(last: Reading | None, was: Reading | None) -> bool:
    return last is not None and (was is None or was.entry.play != last.entry.play)


def _is_by_hand(event: FeedEvent) -> bool:
    return isinstance(event, Fix) and event.what == "situation"
