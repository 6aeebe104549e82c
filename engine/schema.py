"""JSON Schema for everything on the wire, generated from the structs."""

from typing import Any

import msgspec

from engine.events import FootballEvent
from engine.frames import Frame
from engine.rugby.events import RugbyEvent
from engine.rugby.updates import RugbyUpdate
from engine.updates import AnyUpdate

# Each has one type for each sport that uses it.
SCHEMA_TYPES: dict[str, tuple[Any, ...]] = {
    "event": (FootballEvent, RugbyEvent),
    "frame": (Frame,),
    "update": (AnyUpdate, RugbyUpdate),
}


def json_schema(name: str) -> dict[str, Any]:
    sports, definitions = msgspec.json.schema_components(SCHEMA_TYPES[name])
    schema = (sports[0] if len(sports) == 1 else {"anyOf": sports}) | {"$defs": definitions}
    if name == "update":
        # An update always has every field; the defaults only serve the code that builds it.
        for definition in definitions.values():
            definition["required"] = list(definition["properties"])
            for field in definition["properties"].values():
                field.pop("default", None)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
