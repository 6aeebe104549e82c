"""What the operator has set, and who has acknowledged what. It is stored, so a restart keeps it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from engine.wire import GameKey, encode
from gainline.web.board import Board
from gainline.web.graphics import Shown
from models.errors import UserError
from streams.bus import StoreError
from streams.outlet import Outlet

DESK_FORMAT = 1
MAIN_OUTPUT = "main"
OUTPUT_NAME = r"[A-Za-z0-9_\-]{1,32}"
MAX_OUTPUTS = 32
MAX_DELAY_S = 600
MAX_ACKNOWLEDGEMENTS = 20_000
_ACKNOWLEDGEMENTS_KEPT_S = 24 * 3600
_SAVE_WITHIN_S = 2

Delay = Annotated[float, Meta(ge=0, le=MAX_DELAY_S)]


class Output(Struct):
    delay_s: Delay = 0
    blank: bool = False
    # While it is held: what it showed, by "LEAGUE/GAME" and for the game on air.
    held: dict[str, Shown] | None = None


class Acknowledgement(Struct):
    key: GameKey
    run: str
    alert: str
    device: str
    at_s: float
    raising: int = 1


class Desk:
    """Each setting is a field of its own, so that two gateways never undo each other's work."""

    def __init__(self, outlet: Outlet) -> None:
        self._outlet, self._turn = outlet, asyncio.Lock()
        # The operator must be able to blank an output just when the store is down.
        self._unsaved: dict[str, bytes | None] = {}
        self.loaded = False
        self._take({})

    @property
    def is_saved(self) -> bool:
        return not self._unsaved

    async def refresh(self) -> None:
        # A store that is full may still be read.
        with suppress(StoreError):
            await self._save()
        async with self._turn:
            if (fields := await self._outlet.read_desk()) is not None:
                try:
                    self._take(fields)
                except msgspec.DecodeError as error:
                    raise UserError(
                        f"the operator's stored settings are damaged: {error}"
                    ) from error
                self._take_fields(self._unsaved)
        self.loaded = True

    async def put_on_air(self, key: GameKey | None) -> None:
        await self._set("on_air", key)

    async def set_output(self, name: str, output: Output | None) -> None:
        if output and name not in self.outputs and len(self.outputs) >= MAX_OUTPUTS:
            raise UserError(f"there are already {MAX_OUTPUTS} outputs, which is the limit")
        await self._set(f"output:{name}", output)

    async def acknowledge(self, board: Board, alert: str, device: str) -> None:
        now_s, raising = time.time(), board.alerts[alert].life.raising
        name = f"ack:{encode([*board.key, board.run, alert, raising, device]).decode()}"
        if name in self._acknowledgements:
            return
        fields = dict[str, bytes | None]()
        for old_name, old in self._acknowledgements.items():
            has_room = len(self._acknowledgements) - len(fields) < MAX_ACKNOWLEDGEMENTS
            if has_room and now_s - old.at_s < _ACKNOWLEDGEMENTS_KEPT_S:
                break
            fields[old_name] = None
        fields[name] = encode(Acknowledgement(board.key, board.run, alert, device, now_s, raising))
        async with self._turn:
            await self._write(fields)
            self._take_fields(fields)

    def acknowledged(self, board: Board) -> dict[str, list[str]]:
        """The devices that have seen each alert since it was last raised."""
        devices = defaultdict(list)
        for each in self._acknowledgements.values():
            is_of_run = (each.key, each.run) == (board.key, board.run)
            alert = board.alerts.get(each.alert) if is_of_run else None
            if alert and alert.life.raising == each.raising:
                devices[each.alert].append(each.device)
        return devices

    async def _set(self, name: str, value: GameKey | Output | None) -> None:
        """It takes effect at once. What the store does not take now, `refresh` gives it later."""
        if not self.loaded:
            raise StoreError("the store has not answered yet")
        self._unsaved[name] = encode(value) if value else None
        self._take_field(name, self._unsaved[name])
        with suppress(StoreError, TimeoutError):
            async with asyncio.timeout(_SAVE_WITHIN_S):
                await self._save()

    async def _save(self) -> None:
        async with self._turn:
            if saving := dict(self._unsaved):
                await self._write(saving)
                self._unsaved = dict(self._unsaved.items() - saving.items())

    async def _write(self, fields: dict[str, bytes | None]) -> None:
        await self._outlet.write_desk({"format": b"%d" % DESK_FORMAT, **fields})

    def _take_fields(self, fields: Mapping[str, bytes | None]) -> None:
        for name, field in fields.items():
            self._take_field(name, field)

    def _take(self, fields: dict[str, bytes]) -> None:
        found = msgspec.json.decode(fields.get("format", b"%d" % DESK_FORMAT))
        if found != DESK_FORMAT:
            raise UserError(
                f"the operator's settings are stored in format {found}; "
                f"this release reads {DESK_FORMAT}"
            )
        self.on_air: GameKey | None = None
        self.outputs = {MAIN_OUTPUT: Output()}
        self._acknowledgements: dict[str, Acknowledgement] = {}
        self._take_fields(fields)
        oldest_first = sorted(self._acknowledgements.items(), key=lambda item: item[1].at_s)
        self._acknowledgements = dict(oldest_first)

    def _take_field(self, name: str, field: bytes | None) -> None:
        kind, _, rest = name.partition(":")
        if kind == "on_air":
            self.on_air = msgspec.json.decode(field, type=GameKey) if field else None
        elif kind == "output" and field:
            self.outputs[rest] = msgspec.json.decode(field, type=Output)
        elif kind == "output":
            self.outputs.pop(rest, None)
        elif kind == "ack" and field:
            self._acknowledgements[name] = msgspec.json.decode(field, type=Acknowledgement)
        elif kind == "ack":
            self._acknowledgements.pop(name, None)
