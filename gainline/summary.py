"""A replay in words: each game's result and the plays that turned it."""

from collections.abc import Sequence
from textwrap import shorten

from engine.rugby.updates import AnyState
from engine.updates import Alert, ReturnRisk, Update, WinProbability
from gainline import wording
from gainline.console import printable
from gainline.play_table import Plays, Signals
from gainline.rugby.summary import tackle_lines

IN_SAMPLE_NOTE = "the models were trained on this game's season, so its numbers are in sample"
_SWINGS_SHOWN = 5


class Summary:
    def __init__(self, *, live: bool) -> None:
        self._live = live
        self._plays = Plays()
        self._present: dict[tuple[str, str], AnyState] = {}
        self._alerts: dict[tuple[str, str, str], dict[str, Alert]] = {}

    def add(self, updates: Sequence[Update]) -> None:
        self._plays.add(updates)
        for update in updates:
            game = update.league, update.game
            if isinstance(update, AnyState) and update.current:
                self._present[game] = update
            elif isinstance(update, Alert):
                self._alerts.setdefault((*game, update.run), {})[update.id] = update
                if self._live and not update.ended:
                    print(f"{update.game}  {wording.alert_line(update)}", flush=True)
            elif self._live and isinstance(update, WinProbability) and update.current:
                print(
                    f"{update.game}  {wording.play_line(self._present[game], update)}", flush=True
                )

    def finish(self) -> None:
        for game in self._plays.games:
            plays = [signals for _, signals in self._plays.in_order(game)]
            state = self._present.get(game)
            said = self._alerts.get((*game, state.run), {}) if state else {}
            alerts = [alert for alert in said.values() if not alert.withdrawn]
            if state:
                print(f"{game[1]}: {wording.score(state)}, {state.status.replace('_', ' ')}")
            else:
                print(f"{game[1]}: {_counted(len(plays), 'play')}")
            if len(self._plays.games) <= 3:
                _print_swings([signals for signals in plays if "state" in signals])
                _print_alerts(alerts)
                _print_punts([signals for signals in plays if ReturnRisk.signal in signals])
                print(*tackle_lines(plays), sep="\n")
        if seen := sum(state.in_sample for state in self._present.values()):
            several = len(self._present) > 1
            print(f"Note: {f'for {seen} of these, ' * several}{IN_SAMPLE_NOTE}.")


def _print_swings(plays: list[Signals]) -> None:
    if not plays:
        return
    first: WinProbability = plays[0]["win_probability"]
    home = wording.team(plays[0]["state"], "home")
    print(
        f"  {_counted(len(plays), 'play')}. {home} began at {wording.percent(first.before.home)}."
    )
    print(f"  Biggest swings in {home}'s chance to win:")
    biggest = sorted(plays, key=lambda signals: -abs(signals["win_probability"].added))
    for signals in (each for each in plays if any(each is big for big in biggest[:_SWINGS_SHOWN])):
        state, chances = signals["state"], signals["win_probability"]
        swing = f"{wording.percent(chances.before.home):>4} to {wording.percent(chances.home):<4}"
        text = shorten(printable(state.text or state.kind), 70, placeholder="...")
        print(f"    {wording.clock(state):<9} {swing}  {text}")


def _print_alerts(alerts: list[Alert]) -> None:
    if alerts:
        print(f"  {_counted(len(alerts), 'alert')}:")
    for alert in alerts:
        print(f"    {wording.alert_line(alert)}")


def _print_punts(plays: list[Signals]) -> None:
    if plays:
        print("  Punts, with the chance of no gain on the return as the ball came down:")
    for signals in plays:
        risk: ReturnRisk = signals[ReturnRisk.signal]
        when = wording.clock(risk) or f"play {printable(risk.play)}"
        label = " (simulated tracking)" if risk.simulated else ""
        advice = f"  advice: {risk.advice.replace('_', ' ')}" if risk.advice else ""
        print(f"    {when:<9} {wording.percent(risk.zero_or_loss):>4}{advice}{label}")


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
