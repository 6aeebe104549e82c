"""What every route does with a request and a reply."""

from typing import Any, TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response

from engine.wire import GameKey, RefusedError, game_key
from gainline.web.access import Role
from gainline.web.board import Board
from gainline.web.gateway import Gateway

MAX_BODY_BYTES = 16 * 1024

Body = TypeVar("Body")


def gateway_of(request: HTTPConnection) -> Gateway:
    gateway: Gateway = request.app.state.gateway
    return gateway


def as_json(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def key_of(request: HTTPConnection) -> GameKey:
    try:
        return game_key(request.path_params["league"], request.path_params["game"])
    except RefusedError as error:
        raise HTTPException(404, str(error)) from error


async def board_of(request: Request) -> Board:
    key = key_of(request)
    if (board := await gateway_of(request).boards.find(key)) is None:
        raise HTTPException(404, f"there is no game {key.game} in {key.league}")
    return board


def require_operator(request: Request) -> None:
    if request.scope["role"] < Role.OPERATOR:
        raise HTTPException(403, "this needs the operator's token")


async def body_of(request: Request, shape: type[Body]) -> Body:
    # A form on another site cannot send this type.
    if request.headers.get("content-type", "").partition(";")[0].strip() != "application/json":
        raise HTTPException(415, "send Content-Type: application/json")
    body = b""
    async for part in request.stream():
        if len(body := body + part) > MAX_BODY_BYTES:
            raise HTTPException(413, f"the request is over the limit of {MAX_BODY_BYTES} bytes")
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HTTPException(400, str(error)) from error
