"""What a viewer may do: read games and graphics, follow a game, and acknowledge an alert."""

import asyncio
from contextlib import suppress
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from gainline.console import printable
from gainline.web.desk import MAIN_OUTPUT
from gainline.web.exchange import as_json, board_of, body_of, gateway_of, key_of
from gainline.web.graphics import FORMATS
from gainline.web.listing import game_list
from gainline.web.page_feed import View
from streams.bus import StoreError

MAX_PAGES = 2000
_LONGEST_DEVICE_NAME = 32
_LONGEST_CURSOR = 32
_TRY_LATER = 1013


class _Acknowledging(Struct, forbid_unknown_fields=True):
    id: str
    run: str
    raising: int
    device: Annotated[str, Meta(min_length=1, max_length=_LONGEST_DEVICE_NAME)]


async def games(request: Request) -> Response:
    gateway = gateway_of(request)
    on_air = gateway.desk.on_air
    boards = (
        board
        for key, board in gateway.boards.by_key.items()
        if key == on_air or gateway.boards.is_recent(board)
    )
    return as_json(game_list((b, gateway.feed_of(b) | {"on_air": b.key == on_air}) for b in boards))


async def latest(request: Request) -> Response:
    board = await board_of(request)
    flight = board.punt_in_air(gateway_of(request).boards.clock.now_s())
    values = [*board.present.values(), *filter(None, [flight])]
    return as_json({kept.signal: msgspec.Raw(kept.json) for kept in values})


async def graphics(request: Request) -> Response:
    gateway, name = gateway_of(request), request.query_params.get("output", MAIN_OUTPUT)
    if (form := FORMATS.get(request.path_params["ending"])) is None:
        raise HTTPException(404, f"the formats are: {', '.join(FORMATS)}")
    # Until the settings are read, this might be an output that the operator has blanked.
    if not gateway.desk.loaded:
        raise StoreError("the store has not answered yet")
    if (output := gateway.desk.outputs.get(name)) is None:
        raise HTTPException(404, f"the outputs are: {', '.join(gateway.desk.outputs)}")
    key = None
    if "game" in request.path_params:
        key = key_of(request) if output.held or output.blank else (await board_of(request)).key
    return Response(form.write(gateway.row(key, output)), media_type=form.media_type)


async def acknowledge(request: Request) -> Response:
    board, given = await board_of(request), await body_of(request, _Acknowledging)
    alert = board.alerts.get(given.id)
    if given.run != board.run or alert is None or given.raising != alert.life.raising:
        raise HTTPException(404, "this game has no such alert")
    await gateway_of(request).desk.acknowledge(board, given.id, printable(given.device))
    return as_json({})


async def follow(socket: WebSocket) -> None:
    gateway, query = gateway_of(socket), socket.query_params
    try:
        key = key_of(socket)
    except HTTPException:
        return await socket.close()
    if gateway.pages.pages >= MAX_PAGES or not gateway.ready.is_set():
        return await socket.close(_TRY_LATER)
    try:
        await gateway.boards.find(key)
    except StoreError:
        return await socket.close(_TRY_LATER)
    await socket.accept()
    view: View = "alerts" if query.get("view") == "alerts" else "everything"
    device = printable(query.get("device", "")[:_LONGEST_DEVICE_NAME])
    cursor = query.get("cursor", "")[:_LONGEST_CURSOR]
    sending = asyncio.create_task(gateway.pages.serve(key, cursor, view, device, socket.send_text))
    try:
        # A page has nothing to say here, so anything from it is the end.
        await socket.receive()
    finally:
        sending.cancel()
        with suppress(asyncio.CancelledError, WebSocketDisconnect, RuntimeError):
            await sending


ROUTES = [
    Route("/api/games", games),
    Route("/api/games/{league}/{game}", latest),
    Route("/api/games/{league}/{game}/acknowledgements", acknowledge, methods=["POST"]),
    WebSocketRoute("/api/games/{league}/{game}/live", follow),
    Route("/graphics/on-air.{ending}", graphics),
    Route("/graphics/{league}/{game}.{ending}", graphics),
]
