"""What only the operator may do: choose what is on air, set outputs, enter events, pair tablets."""

import re
import time
from typing import Any

import msgspec
import segno
from msgspec import Struct
from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from yarl import URL

from engine.wire import FEED_PREFIX, RefusedError, decode, game_key
from gainline.web.access import Access, is_loopback, network_name
from gainline.web.desk import MAIN_OUTPUT, OUTPUT_NAME, Delay, Output
from gainline.web.exchange import as_json, board_of, body_of, gateway_of, key_of, require_operator


class _OnAir(Struct, forbid_unknown_fields=True):
    league: str
    game: str


class _OutputChange(Struct, forbid_unknown_fields=True):
    """What is left out stays as it is."""

    delay_s: Delay | None = None
    blank: bool | None = None
    hold: bool | None = None


async def desk(request: Request) -> Response:
    require_operator(request)
    gateway = gateway_of(request)
    access: Access = request.app.state.access
    on_air = gateway.desk.on_air
    return as_json(
        {
            "on_air": on_air and on_air._asdict(),
            "can_enter_events": gateway.enter is not None,
            "is_saved": gateway.desk.is_saved,
            "viewer_token": access.tokens and access.tokens.viewer,
            "outputs": {
                name: {
                    "delay_s": output.delay_s,
                    "blank": output.blank,
                    "hold": output.held is not None,
                    "row": gateway.row(None, output),
                }
                for name, output in gateway.desk.outputs.items()
            },
        }
    )


async def on_air(request: Request) -> Response:
    require_operator(request)
    gateway, key = gateway_of(request), None
    if request.method == "PUT":
        given = await body_of(request, _OnAir)
        try:
            key = game_key(given.league, given.game)
        except RefusedError as error:
            raise HTTPException(400, str(error)) from error
        await gateway.boards.find(key)
    await gateway.desk.put_on_air(key)
    return as_json({})


async def output(request: Request) -> Response:
    require_operator(request)
    gateway, name = gateway_of(request), request.path_params["name"]
    if not re.fullmatch(OUTPUT_NAME, name):
        raise HTTPException(400, "an output's name is 1 to 32 letters, digits, '_' or '-'")
    if request.method == "DELETE":
        if name == MAIN_OUTPUT:
            raise HTTPException(400, f"the output {MAIN_OUTPUT} cannot be removed")
        await gateway.desk.set_output(name, None)
        return as_json({})
    change = await body_of(request, _OutputChange)
    was = gateway.desk.outputs.get(name, Output())
    now = replace(
        was,
        delay_s=was.delay_s if change.delay_s is None else change.delay_s,
        blank=was.blank if change.blank is None else change.blank,
    )
    if change.hold is not None:
        now.held = (was.held or gateway.to_hold(was)) if change.hold else None
    await gateway.desk.set_output(name, now)
    return as_json({})


async def enter_event(request: Request) -> Response:
    require_operator(request)
    gateway, key = gateway_of(request), key_of(request)
    if gateway.enter is None:
        raise HTTPException(409, "this gateway cannot enter events: start it with --mqtt")
    fields = await body_of(request, dict[str, Any])
    board = await gateway.boards.find(key)
    # A fix to a replay belongs to that replay. As a live event it would start the game afresh.
    mode, run = (board.mode, board.run) if board else ("live", "live")
    topic = f"{FEED_PREFIX}{key.league}/{key.game}"
    try:
        payload = msgspec.json.encode(fields | {"revision": time.time(), "mode": mode, "run": run})
        decode(topic, payload)
        await gateway.enter(topic, payload, run)
    except (RefusedError, RecursionError) as error:
        raise HTTPException(400, str(error)) from error
    return as_json({})


async def audience(request: Request) -> Response:
    require_operator(request)
    gateway, board = gateway_of(request), await board_of(request)
    return as_json(
        {
            "devices": gateway.pages.devices(board.key),
            "acknowledged": gateway.desk.acknowledged(board),
        }
    )


async def pairing(request: Request) -> Response:
    """A viewer's link to the tablet page, and its QR code."""
    require_operator(request)
    access: Access = request.app.state.access
    if access.tokens is None:
        raise HTTPException(409, "only this machine can connect: start with --host 0.0.0.0")
    try:
        base = URL(request.query_params.get("address") or _own_address(request, access)).origin()
    except ValueError as error:
        raise HTTPException(400, "an address looks like http://192.168.1.20:8080") from error
    link = str(base.with_path("/tablet").with_query(token=access.tokens.viewer))
    code = segno.make(link, micro=False).svg_data_uri(scale=6, light="#fff")
    return as_json({"address": str(base), "link": link, "qr_code": code})


def _own_address(request: Request, access: Access) -> str:
    if access.public_url:
        return access.public_url
    asked = URL(str(request.base_url))
    return str(asked.with_host(network_name()) if is_loopback(asked.host or "") else asked)


ROUTES = [
    Route("/api/desk", desk),
    Route("/api/desk/on-air", on_air, methods=["PUT", "DELETE"]),
    Route("/api/desk/outputs/{name}", output, methods=["PUT", "DELETE"]),
    Route("/api/desk/pairing", pairing),
    Route("/api/games/{league}/{game}/events", enter_event, methods=["POST"]),
    Route("/api/games/{league}/{game}/audience", audience),
]
