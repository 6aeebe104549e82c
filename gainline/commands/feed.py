"""`gainline feed`: a vendor's live games, out to an MQTT broker."""

from argparse import Namespace
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from gainline.bridges import common_settings, polled_bridge
from gainline.loop import run_loop
from streams.heartbeats import heartbeats
from streams.mqtt_client import Broker
from streams.mqtt_publisher import MqttPublisher
from streams.orphans import deleting_orphans
from streams.own_plays import NotedAtBroker, notes_of
from streams.recorder import recording
from streams.sender import sender
from streams.sportradar.bridge import SportradarSettings, follow_sportradar


def run(options: Namespace) -> None:
    with suppress(KeyboardInterrupt):
        run_loop(_feed(options))


async def _feed(options: Namespace) -> None:
    follow: Callable[..., Awaitable[None]]
    if options.source != "sportradar":
        follow = polled_bridge(options)
    else:
        settings = SportradarSettings(**common_settings(options), access=options.access)
        follow = partial(follow_sportradar, settings)
    run = options.source if options.game_as else ""
    broker, notes = Broker.from_url(options.mqtt), notes_of(options.source, options.league)
    with recording(options.record) as recorder:
        async with (
            MqttPublisher(broker, run, log_refusals=True, notes=notes) as publisher,
            heartbeats(publisher) as vouch,
        ):
            own_plays = NotedAtBroker(publisher, options.source)
            await follow(deleting_orphans(sender(publisher, recorder), own_plays), vouch=vouch)
