"""`gainline run`: the worker."""

import gc
from argparse import Namespace
from contextlib import AsyncExitStack, suppress

from gainline.alert_rules import load_alert_rules
from gainline.loop import run_loop
from models.bundle import load_models
from models.errors import UserError
from streams.recorder import recording
from streams.roster import DAY_S, Limits
from streams.scope import Scope
from streams.served import ServedWorker, Settings


def run(options: Namespace) -> None:
    # Being stopped is how a worker ends, so it is no failure.
    with suppress(KeyboardInterrupt):
        run_loop(_run(options))


async def _run(options: Namespace) -> None:
    scope, limits = Scope.parse(options.only), Limits(options.max_games, options.keep_days * DAY_S)
    rules = load_alert_rules(options.alerts)
    settings = Settings(options.mqtt, options.redis, options.client_id, scope, limits, rules)
    models = load_models(options.models).without_lines(options.no_spread)

    def ready() -> None:
        if options.ready_file:
            options.ready_file.touch()
        print(f"ready: subscribed to {scope}, with models {models.id}", flush=True)

    def not_ready() -> None:
        if options.ready_file:
            options.ready_file.unlink(missing_ok=True)

    if options.ready_file and not options.ready_file.parent.is_dir():
        raise UserError(f"--ready-file: there is no folder {options.ready_file.parent}")
    not_ready()
    async with AsyncExitStack() as stack:
        served = ServedWorker(settings, models, stack.enter_context(recording(options.record)))
        if options.port is not None:
            # Only here: the web server would take a fifth of the time to start.
            from streams.health import health_server

            await stack.enter_async_context(health_server(served, options.host, options.port))
        # What start-up built lives for ever, so the collector need not walk it between plays.
        gc.freeze()
        await served.run(ready, not_ready)
