"""`gainline demo`: the sample games through a real worker, shown live."""

import asyncio
from argparse import Namespace
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from gainline.alert_rules import load_alert_rules
from gainline.live import Urls, live_show
from gainline.loop import run_loop
from gainline.web.server import Site
from models.bundle import load_models
from replay.player import publish_scripts
from replay.samples import rugby_sample_scripts, sample_scripts
from replay.script import run_id
from streams import servers


def run(options: Namespace) -> None:
    try:
        run_loop(_demo(options))
    except KeyboardInterrupt:
        # Without --once, being stopped is the way out.
        if options.once:
            raise


async def _demo(options: Namespace) -> None:
    alert_rules = load_alert_rules(options.alerts)
    run, scripts = run_id(), sample_scripts() + rugby_sample_scripts()
    with ExitStack() as stack:
        site = stack.enter_context(closing(Site(options)))
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="gainline-")))
        missing = servers.missing_servers()
        bus: Urls | Path = folder / "journal.jsonl"
        if options.embedded or missing:
            why = "as asked" if options.embedded else f"not found: {', '.join(missing)}"
            print(f"Running embedded, in one process ({why})")
        else:
            started = (
                stack.enter_context(new(folder)) for new in (servers.mosquitto, servers.redis)
            )
            bus = Urls(*(server.url for server in started))
            print(f"Running served: {bus.mqtt} {bus.redis}")
        print(
            "Real football that the models were trained on. Tracking and rugby are simulated.",
            flush=True,
        )
        async with live_show(bus, load_models(), run, alert_rules, site) as show:
            if not (options.once or options.no_browser):
                site.open_in_browser()
            for script in scripts:
                await show.add(script.games[0])
            await show.gateway.desk.put_on_air(scripts[0].games[0])
            await publish_scripts(scripts, show.publisher, run, options.speed)
            if not options.once:
                await show.finish()
                print("The games are over. Press Ctrl-C to quit.", flush=True)
                await asyncio.Event().wait()
