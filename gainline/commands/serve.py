"""`gainline serve`: the gateway."""

import asyncio
import gc
from argparse import Namespace
from contextlib import AsyncExitStack, closing, suppress

from gainline.alert_rules import load_alert_rules
from gainline.loop import run_loop
from gainline.web.server import Site
from gainline.web.stations import embedded_gateway, served_gateway
from models.bundle import load_models
from models.errors import UserError
from streams.recorder import recording


def run(options: Namespace) -> None:
    with suppress(KeyboardInterrupt):
        run_loop(_serve(options))


async def _serve(options: Namespace) -> None:
    if (options.models or options.no_spread or options.record) and not options.journal:
        raise UserError("without --journal, give --models, --no-spread and --record to the worker")
    rules = load_alert_rules(options.alerts)
    async with AsyncExitStack() as stack:
        site = stack.enter_context(closing(Site(options)))
        if options.journal:
            recorder = stack.enter_context(recording(options.record))
            models = load_models(options.models).without_lines(options.no_spread)
            alone = embedded_gateway(options.journal, models, rules, recorder)
            gateway = (await stack.enter_async_context(alone)).gateway
        else:
            served = served_gateway(options.redis, options.mqtt, rules)
            gateway = await stack.enter_async_context(served)
        await stack.enter_async_context(site.serving(gateway))
        gc.freeze()
        await gateway.ready.wait()
        print(f"ready. {site.notice()}", flush=True)
        await asyncio.Event().wait()
