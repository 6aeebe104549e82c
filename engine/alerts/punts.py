"""Alerts from a punt's frames. Like the frames they are not stored, and they hold back no other."""

from msgspec.structs import replace

from engine.alerts import words
from engine.alerts.reading import state_of
from engine.alerts.rules import PuntRule
from engine.captions import period_clock, score_text, team_name
from engine.timeline import Entry, Publication
from engine.updates import Alert, ReturnRisk

_CHOICES = {"return": "a return", "fair_catch": "a fair catch", "bail": "letting it land"}
_LIKELY = 0.5


class PuntAlerts:
    def __init__(self, game: str, rule: PuntRule) -> None:
        self._game, self._rule = game, rule
        self._open: Alert | None = None
        self._raised_at_s: float | None = None

    def after(self, risks: list[Publication], present: Entry | None) -> list[Publication]:
        alerts = []
        for risk, current, _, _ in risks:
            assert isinstance(risk, ReturnRisk)
            if self._open and (risk.flight == "over" or risk.play != self._open.play):
                alerts.append(Publication(replace(self._open, ended=True, ttl_s=0.0), current))
                self._open = None
            may_raise = current and not self._open and self._has_cooled(present)
            if may_raise and (alert := self._alert(risk, present)):
                self._open = alert
                self._raised_at_s = present.elapsed_s if present else None
                alerts.append(Publication(alert, current=True))
        return alerts

    def _has_cooled(self, present: Entry | None) -> bool:
        if present is None or self._raised_at_s is None:
            return True
        # A clock that has not moved at all is a feed without plays.
        return not 0 < present.elapsed_s - self._raised_at_s < self._rule.cooldown_s

    def _alert(self, risk: ReturnRisk, present: Entry | None) -> Alert | None:
        state = state_of(present) if present else None
        receivers = team_name(state, risk.team) if state else risk.team.title()
        if not (danger := _danger(risk, receivers, self._rule)):
            return None
        if state and "no_plays" in state.flags:
            state = None
        timed = state if state and not risk.period else risk
        known = [words.plain(period_clock(timed.period, timed.clock_s))] if timed.period else []
        known += [score_text(state)] if state else []
        advice = f", and the numbers favour {_CHOICES[risk.advice]}" if risk.advice else ""
        return Alert(
            play=risk.play,
            period=risk.period,
            clock_s=risk.clock_s,
            id=f"{self._game}:punt:{risk.play}",
            kind="punt",
            kinds=("punt",),
            severity=self._rule.severity,
            team=risk.team,
            text=f"{', '.join(known) or 'In the air'}: this punt {danger}{advice}.",
            ttl_s=self._rule.ttl_s,
            frame=risk.frame,
            simulated=risk.simulated,
        )


def _danger(risk: ReturnRisk, receivers: str, rule: PuntRule) -> str | None:
    if not rule.enabled or risk.flight != "in_air" or (risk.flight_s or 0) < rule.from_flight_s:
        return None
    if (risk.turnover or 0) >= rule.turnover:
        return f"gives {receivers} a raised risk of a muff or a fumble, {risk.turnover:.1%}"
    choices = (
        (risk.return_chance, risk.return_yard_line),
        (risk.fair_catch_chance, risk.fair_catch_yard_line),
        (risk.bail_chance, risk.bail_yard_line),
    )
    start = sum((chance or 0) * (yard_line or 0) for chance, yard_line in choices)
    if 0 < start <= rule.pinned_yard_line:
        return f"should pin {receivers} near their own {max(start, 1):.0f}"
    if (risk.return_chance or 0) >= _LIKELY and (risk.q50 or 0) >= rule.return_yards:
        return f"leaves {receivers} room for a return of about {risk.q50} yards"
    return None
