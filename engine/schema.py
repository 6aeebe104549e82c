"""JSON Schema for everything on the wire, generated from the structs."""

from typing import Any

import msgspec

from engine.events import FootballEvent
from engine.frames import Frame
from engine.updates import AnyUpdate

SCHEMA_TYPES: dict[str, Any] = {"event": FootballEvent, "frame": Frame, "update": AnyUpdate}


def json_schema(name: str) -> dict[str, Any]:
    schema = msgspec.json.schema(SCHEMA_TYPES[name])
    if name == "update":
        # An update always has every field; the defaults only serve the code that builds it.
        for definition in schema["$defs"].values():
            definition["required"] = list(definition["properties"])
            for field in definition["properties"].values():
                field.pop("default", None)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
