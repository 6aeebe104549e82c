"""`gainline replay`: past games, through the engine in process or out to a broker."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence

import polars as pl

from engine.events import GameInfo
from engine.wire import Event, GameKey, RefusedError, game_key
from gainline.alert_rules import load_alert_rules
from gainline.commands.convert import chosen_scripts
from gainline.console import Problems, note, progress
from gainline.cores import ModelSource, models_from
from gainline.output_paths import check_output_path, check_table_path
from gainline.replay_outputs import Replaying, everything, headlines, nothing, outputs, results
from gainline.summary import IN_SAMPLE_NOTE, Summary
from gainline.table_files import write_table
from gainline.web.report import Report
from models.artifacts import SHIPPED, load_artifact
from models.errors import UserError
from replay.player import publish_scripts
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
    models = ModelSource(options.models, options.no_spread)
    # A wrong model is refused here, before any other process meets it.
    models_from(models)
    games = len({key for script in scripts for key in script.games})
    report = Report(games) if options.report else None
    summary = None if options.json or options.out or report else Summary(live=bool(speed))
    keep = everything if report or summary else nothing
    if summary and games > _GAMES_IN_DETAIL:
        keep = headlines if speed else results
    replaying = Replaying(models, alert_rules, run, speed, options.json, bool(options.out), keep)
    prints_as_it_goes = (options.json or (summary and speed)) and sys.stdout.isatty()
    tables, has_noted = [], bool(summary)
    with progress("replaying", 0 if prints_as_it_goes else _length(scripts)) as advance:
        for output in outputs(scripts, replaying):
            advance(output.events)
            for problem in output.problems:
                problems(problem)
            if output.in_sample and not has_noted:
                note(IN_SAMPLE_NOTE)
                has_noted = True
            if output.json:
                sys.stdout.buffer.write(output.json)
                sys.stdout.buffer.flush()
            if output.table is not None:
                tables.append(output.table)
            if reader := report or summary:
                reader.add(output.updates)
    if options.out:
        frame = pl.concat(tables, how="diagonal")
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


def _length(scripts: Sequence[Script]) -> int:
    return sum(script.length for script in scripts)
