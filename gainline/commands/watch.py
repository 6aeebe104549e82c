"""`gainline watch`: today's games from ESPN or nrl.com, in one command."""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing, suppress

from engine.events import FeedEvent
from engine.wire import GameKey
from gainline.alert_rules import load_alert_rules
from gainline.bridges import polled_bridge
from gainline.live import Urls, live_show
from gainline.loop import run_loop
from gainline.watch_journal import watch_journal
from gainline.web.server import Site
from models.bundle import load_models
from models.errors import UserError
from streams.heartbeats import heartbeats
from streams.mqtt_publisher import MqttPublisher
from streams.orphans import deleting_orphans
from streams.own_plays import NotedAtBroker, NotedInFile, OwnPlays, notes_of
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
    if options.mqtt and options.journal:
        raise UserError("--journal is for running with no servers")
    urls = Urls(options.mqtt, options.redis) if options.mqtt else None
    print(
        f"Running {'served' if urls else 'embedded'}. The feed is unofficial, and can run late.",
        flush=True,
    )
    with closing(Site(options)) as site, recording(options.record) as recorder:
        bus = urls or options.journal or watch_journal(options)
        source = "nrl" if options.league == "nrl" else "espn"
        notes = notes_of(source, options.league)
        async with (
            live_show(bus, models, "", alert_rules, site, recorder, notes=notes) as show,
            heartbeats(show.publisher) as vouch,
        ):
            if not options.no_browser:
                site.open_in_browser()
            own_plays: OwnPlays
            if isinstance(bus, Urls):
                assert isinstance(show.publisher, MqttPublisher)
                own_plays = NotedAtBroker(show.publisher, source)
            else:
                own_plays = NotedInFile(bus)
            publish = deleting_orphans(sender(show.publisher, recorder), own_plays)

            async def send(key: GameKey, events: Sequence[FeedEvent]) -> None:
                await show.add(key)
                await publish(key, events)

            await follow(send, vouch=vouch)
