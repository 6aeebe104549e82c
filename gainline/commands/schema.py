"""`gainline schema`: the wire formats as JSON Schema."""

import json
from argparse import Namespace

from engine.schema import json_schema


def run(options: Namespace) -> None:
    print(json.dumps(json_schema(options.name), indent=2))
