"""Log lines: for people, or JSON with `GAINLINE_LOG=json`. None holds a password."""

import json
import os
import re
from datetime import UTC, datetime

# To the last @, since a password may hold one.
_LOGIN = re.compile(r"(?<=://)\S*@")


def without_logins(text: str) -> str:
    return _LOGIN.sub("***@", text)


def wants_json() -> bool:
    return os.environ.get("GAINLINE_LOG", "").lower() == "json"


def json_line(level: str, logger: str, message: str) -> str:
    time = datetime.now(UTC).isoformat(timespec="milliseconds")
    return json.dumps(
        {"time": time, "level": level, "logger": logger, "message": without_logins(message)}
    )
