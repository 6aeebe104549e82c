"""`gainline replay`: past games, through the engine in process or out to a broker."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence

from engine.events import GameInfo
from engine.rugby.updates import AnyState
from engine.updates import Alert, ReturnRisk, Update, WinProbability
from engine.wire import Event, GameKey, RefusedError, encode, game_key
from gainline.alert_rules import load_alert_rules
from gainline.commands.convert import chosen_scripts
from gainline.console import Problems, note, progress
from gainline.play_table import Plays, play_frame
from gainline.summary import IN_SAMPLE_NOTE, Summary
from gainline.table_files import check_output_path, check_table_path, write_table
from gainline.web.report import Report
from models.artifacts import SHIPPED, load_artifact
from models.bundle import load_models
from models.errors import UserError
from replay.player import publish_scripts, run_scripts
from replay.script import Script, renamed, run_id

_MODEL_OF_LEAGUE = {"nfl": "football", "cfb": "college", "nrl": "rugby"}
# Of more games than this, a summary gives only the results.
_GAMES_IN_DETAIL = 3


def run(options: Namespace) -> None:
    in_process = options.json, options.out, options.report, options.models, options.alerts
    if options.mqtt and any(in_process):
        raise UserError(
            "with --mqtt the worker runs the engine: "
            "--json, --out, --report, --models and --alerts do not apply"
        )
    if options.mqtt and options.no_spread:
        raise UserError("with --mqtt, give --no-spread to the worker")
    inputs = [*options.files, *options.tracking]
    if options.out:
        check_table_path(options.out, inputs)
    if options.report:
        check_output_path(options.report, (".html", ".htm"), inputs, "--report")
    run, alert_rules = run_id(options.run), load_alert_rules(options.alerts)
    speed = getattr(options, "speed", 1.0 if options.mqtt else None)
    problems = Problems()
    scripts = chosen_scripts(options, problems)
    if options.game_as:
        scripts = _as_one_game(scripts, options.game_as)
    if options.mqtt:
        _publish(scripts, options.mqtt, run, speed)
        return
    models = load_models(options.models).without_lines(options.no_spread)
    table = Plays() if options.out else None
    games = len({key for script in scripts for key in script.games})
    report = Report(games) if options.report else None
    summary = None if options.json or table or report else Summary(live=bool(speed))
    in_detail = games <= _GAMES_IN_DETAIL
    prints_as_it_goes = (options.json or (summary and speed)) and sys.stdout.isatty()
    with progress("replaying", 0 if prints_as_it_goes else _length(scripts)) as advance:
        batches = run_scripts(scripts, models, run, speed, problems, advance, alert_rules)
        for updates in batches if summary else _noting_in_sample(batches):
            if options.json:
                sys.stdout.buffer.write(b"".join([encode(update) + b"\n" for update in updates]))
                sys.stdout.buffer.flush()
            if table:
                table.add(updates)
            if report:
                report.add(updates)
            if summary:
                summary.add(updates if in_detail else _headlines(updates, live=bool(speed)))
    if table:
        frame = play_frame(table)
        write_table(frame, options.out)
        note(f"wrote {frame.height:,} plays to {options.out}")
    if report:
        report.write(options.report)
        note(f"wrote {options.report}")
    if summary:
        summary.finish()


def _as_one_game(scripts: Sequence[Script], game: str) -> list[Script]:
    keys = {key for script in scripts for key in script.games}
    if len(keys) > 1:
        raise UserError("--game-as renames one game: choose it with --game")
    try:
        key = game_key(keys.pop().league, game)
    except RefusedError as error:
        raise UserError(f"--game-as: {error}") from error
    return [renamed(script, key) for script in scripts]


def _publish(scripts: Sequence[Script], url: str, run: str, speed: float | None) -> None:
    from gainline.loop import run_loop
    from streams.mqtt_client import Broker
    from streams.mqtt_publisher import MqttPublisher

    trained = {
        (league, season)
        for league in {key.league for script in scripts for key in script.games}
        for season in load_artifact(SHIPPED, _MODEL_OF_LEAGUE[league]).card.seasons
    }
    sent = 0

    async def publish(advance: Callable[[int], None]) -> set[str]:
        def on_sent(key: GameKey, event: Event) -> None:
            nonlocal sent
            sent += 1
            advance(1)
            if isinstance(event, GameInfo) and (key.league, event.season) in trained:
                note(IN_SAMPLE_NOTE)
                trained.clear()

        async with MqttPublisher(Broker.from_url(url), run) as publisher:
            await publish_scripts(scripts, publisher, run, speed, on_sent)
        return publisher.refusals

    with progress("publishing", _length(scripts), always=bool(speed)) as advance:
        refusals = run_loop(publish(advance))
    if refusals:
        raise UserError(f"the worker refused {'; '.join(sorted(refusals)[:5])}")
    print(f"published {sent:,} messages as run {run}")


def _noting_in_sample(batches: Iterable[list[Update]]) -> Iterator[list[Update]]:
    noted = False
    for updates in batches:
        if not noted and any(
            isinstance(update, AnyState) and update.in_sample for update in updates
        ):
            note(IN_SAMPLE_NOTE)
            noted = True
        yield updates


def _headlines(updates: list[Update], live: bool) -> list[Update]:
    """All that a summary of many games needs, so that it does not hold a season's updates."""
    if live:
        return [u for u in updates if isinstance(u, AnyState | WinProbability | ReturnRisk | Alert)]
    present = {(u.league, u.game): u for u in updates if isinstance(u, AnyState) and u.current}
    return [*(u for u in updates if isinstance(u, ReturnRisk | Alert)), *present.values()]


def _length(scripts: Sequence[Script]) -> int:
    return sum(script.length for script in scripts)
