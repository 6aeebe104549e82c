"""What the operator has set, and who has acknowledged what. It is stored, so a restart keeps it."""

import time
from collections import defaultdict
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from engine.wire import GameKey
from gainline.web.graphics import Shown
from models.errors import UserError
from streams.outlet import Outlet

DESK_FORMAT = 1
MAIN_OUTPUT = "main"
OUTPUT_NAME = r"[A-Za-z0-9_\-]{1,32}"
MAX_OUTPUTS = 32
MAX_DELAY_S = 600
MAX_ACKNOWLEDGEMENTS = 20_000
_ACKNOWLEDGEMENTS_KEPT_S = 24 * 3600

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


class Desk:
    """Each setting is a field of its own, so that two gateways never undo each other's work."""

    def __init__(self, outlet: Outlet) -> None:
        self._outlet = outlet
        self.loaded = False
        self._take({})

    async def refresh(self) -> None:
        if (fields := await self._outlet.read_desk()) is not None:
            try:
                self._take(fields)
            except msgspec.DecodeError as error:
                raise UserError(f"the operator's stored settings are damaged: {error}") from error
        self.loaded = True

    async def put_on_air(self, key: GameKey | None) -> None:
        await self._write({"on_air": key})

    async def set_output(self, name: str, output: Output | None) -> None:
        if output and name not in self.outputs and len(self.outputs) >= MAX_OUTPUTS:
            raise UserError(f"there are already {MAX_OUTPUTS} outputs, which is the limit")
        await self._write({f"output:{name}": output})

    async def acknowledge(self, key: GameKey, run: str, alert: str, device: str) -> None:
        name = f"ack:{msgspec.json.encode([*key, run, alert, device]).decode()}"
        if name in self._acknowledgements:
            return
        now_s, expired = time.time(), dict[str, Any]()
        for old_name, old in self._acknowledgements.items():
            has_room = len(self._acknowledgements) - len(expired) < MAX_ACKNOWLEDGEMENTS
            if has_room and now_s - old.at_s < _ACKNOWLEDGEMENTS_KEPT_S:
                break
            expired[old_name] = None
        await self._write(expired | {name: Acknowledgement(key, run, alert, device, now_s)})

    def acknowledged(self, key: GameKey, run: str) -> dict[str, list[str]]:
        """The devices, by alert."""
        devices = defaultdict(list)
        for each in self._acknowledgements.values():
            if (each.key, each.run) == (key, run):
                devices[each.alert].append(each.device)
        return devices

    async def _write(self, values: dict[str, Any]) -> None:
        fields = {name: value and msgspec.json.encode(value) for name, value in values.items()}
        await self._outlet.write_desk({"format": b"%d" % DESK_FORMAT, **fields})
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
        for name, field in fields.items():
            self._take_field(name, field)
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
