"""`gainline watch`: today's games from ESPN or nrl.com, in one command."""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress

from engine.events import FeedEvent
from engine.wire import GameKey
from gainline.alert_rules import load_alert_rules
from gainline.bridges import polled_bridge
from gainline.live import Urls, live_show
from gainline.loop import run_loop
from models.bundle import load_models
from models.errors import UserError
from streams.heartbeats import heartbeats
from streams.recorder import recording
from streams.sender import sender


def run(options: Namespace) -> None:
    with suppress(KeyboardInterrupt):
        run_loop(_watch(options))


async def _watch(options: Namespace) -> None:
    if bool(options.mqtt) != bool(options.redis):
        raise UserError("name both --mqtt and --redis, or neither to run embedded")
    follow = polled_bridge(options)
    models = load_models(options.models).without_lines(options.no_spread)
    alert_rules = load_alert_rules(options.alerts)
    urls = Urls(options.mqtt, options.redis) if options.mqtt else None
    print(
        f"Running {'served' if urls else 'embedded'}. The feed is unofficial, and can run late.",
        flush=True,
    )
    with recording(options.record) as recorder:
        async with (
            live_show(urls, models, "", alert_rules) as show,
            heartbeats(show.publisher) as vouch,
        ):
            publish = sender(show.publisher, recorder)

            async def send(key: GameKey, events: Sequence[FeedEvent]) -> None:
                await show.add(key)
                await publish(key, events)

            await follow(send, vouch=vouch)
