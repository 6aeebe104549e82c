"""What the shipped publishers hold on to, and what a restarted bridge deletes."""

from msgspec.structs import replace

from engine.events import Deletion
from streams.bus import Message
from streams.differ import GameDiffer
from streams.ledger import Ledger
from streams.mqtt_client import Broker
from streams.mqtt_publisher import MqttPublisher
from streams.orphans import deleting_orphans
from streams.own_plays import NotedAtBroker, notes_of
from streams.scope import Scope
from streams.sender import sender
from tests.games import KEY, super_bowl, timeline
from tests.served import StoredGame, in_process_worker

NFL, CFB = Scope(("nfl",)), Scope(("cfb",))
PRO, COLLEGE, RUGBY = (Message(f"gainline/feed/{each}/1", b"") for each in ("nfl", "cfb", "nrl"))


def test_a_worker_vouches_only_for_its_own_games_and_only_once_it_is_trusted():
    ledger = Ledger()
    assert ledger.answered(NFL, 0, vouches=False) == []
    for message in (PRO, COLLEGE, RUGBY, PRO):
        ledger.add(message)
    ledger.answered(NFL, 4, vouches=False)
    ledger.answered(NFL, 3, vouches=True)
    assert ledger.held == {2: COLLEGE, 3: RUGBY, 4: PRO}
    # It may have subscribed after that message was sent.
    assert ledger.answered(CFB, 3, vouches=True) == [COLLEGE]
    assert ledger.drop_unwanted(up_to=4) == [RUGBY]
    assert ledger.held == {4: PRO}


async def test_a_restarted_bridge_deletes_what_the_vendor_removed_and_nothing_else(
    mosquitto, redis_server, models
):
    plays, game = super_bowl().plays[:12], StoredGame(redis_server.url, KEY.game)
    removed, by_hand = plays[4], replace(plays[6], id="by-hand", order=7.5)

    async def bridge(now_s, *responses):
        broker, differ = Broker.from_url(mosquitto.url), GameDiffer()
        async with MqttPublisher(broker, "", notes=notes_of("espn", "nfl")) as publisher:
            sent, publish = [], sender(publisher, None)

            async def watched(key, events):
                sent.extend(events)
                await publish(key, events)

            send = deleting_orphans(watched, NotedAtBroker(publisher, "espn"))
            await publish(KEY, [by_hand])
            for response in responses:
                document = replace(super_bowl(), plays=response, status=None)
                await send(KEY, differ.from_document(document, now_s))
            assert not any(isinstance(event, Deletion) for event in sent)
            await send(KEY, differ.everything(now_s))

    async with in_process_worker(mosquitto.url, redis_server.url, models):
        await bridge(100, plays[:10])
        now = [play for play in plays if play != removed]
        await bridge(200, now[:3], now)
    assert {play for play, _ in timeline(game.stream())} == {play.id for play in [*now, by_hand]}
    assert {update["play"] for update in game.stream() if update["deleted"]} == {removed.id}
    assert game.latest()["state"]["play"] == plays[-1].id
