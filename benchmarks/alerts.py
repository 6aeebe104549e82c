"""How many alerts a game raises, and what they cost: python benchmarks/alerts.py FILE..."""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean, quantiles

from engine.alerts.rules import AlertRules
from engine.core import Engine, Incoming
from engine.updates import Alert
from engine.wire import encode
from gainline.alert_rules import load_alert_rules
from models.bundle import Models, load_models
from replay.sources import read_scripts

_GAMES_TIMED, _ROUNDS = 10, 3


def alerts_of(game: list[Incoming], models: Models, rules: AlertRules) -> list[Alert]:
    """Each one as it was first raised."""
    raised: dict[str, Alert] = {}
    for changes in Engine(models, rules).apply(game).games.values():
        for update in changes.updates:
            if isinstance(update, Alert):
                raised.setdefault(update.id, update)
    return list(raised.values())


def cpu_s(game: list[Incoming], models: Models, rules: AlertRules | None) -> float:
    """One event a batch, as live, with the header that the worker would store."""
    engine, started_s = Engine(models, rules), time.process_time()
    for incoming in game:
        for changes in engine.apply([incoming]).games.values():
            encode(changes.header)
    return time.process_time() - started_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--alerts", type=Path, help="rules to try in place of the defaults")
    parser.add_argument("--every", type=int, default=1, help="take every nth game")
    parser.add_argument("--read", action="store_true", help="print the alerts")
    parser.add_argument("--cost", action="store_true", help="time the engine with and without")
    options = parser.parse_args()
    models, rules = load_models(), load_alert_rules(options.alerts)
    scripts = read_scripts(options.files, [], [], lambda problem: print(problem, file=sys.stderr))
    counts, kinds, timed, called, miscalled = [], Counter[str](), [], 0, 0
    for script in scripts[:: options.every]:
        if game := [Incoming(key, event) for _, key, event in script.cues()]:
            alerts = alerts_of(game, models, rules)
            counts.append(len(alerts))
            kinds.update(alert.kind for alert in alerts)
            calls = [alert for alert in alerts if alert.kind == "game_over"]
            called += any(call.play for call in calls)
            miscalled += len({call.team for call in calls}) > 1
            timed += [game] * (len(timed) < _GAMES_TIMED)
            for alert in alerts * options.read:
                print(f"{alert.game} {alert.kind:<9} {alert.severity:<8} {alert.text}")
    deciles = quantiles(counts, n=10, method="inclusive") if len(counts) > 1 else counts * 9
    print(
        f"{len(counts)} games: mean {mean(counts):.1f}, median {deciles[4]:.0f}, 10th to 90th "
        f"percentile {deciles[0]:.0f} to {deciles[8]:.0f}, most {max(counts)}, "
        f"{mean(5 <= count <= 15 for count in counts):.0%} from 5 to 15"
    )
    print(", ".join(f"{kind} {count / len(counts):.1f}" for kind, count in kinds.most_common()))
    print(f"{called} were called as good as over, {miscalled} for a side that did not win")
    if options.cost:
        rounds = [
            [(cpu_s(game, models, None), cpu_s(game, models, rules)) for _ in range(_ROUNDS)]
            for game in timed
        ]
        off_s, on_s = (sum(min(pair[side] for pair in each) for each in rounds) for side in (0, 1))
        extra_us = 1e6 * (on_s - off_s) / sum(map(len, timed))
        print(f"with alerts {on_s / off_s:.3f} times the CPU: {extra_us:.0f} us more an event")


if __name__ == "__main__":
    main()
