"""Text that a spreadsheet would run as a formula gets an apostrophe before it."""

import re

FORMULA_START = r"^[=+\-@\t\r]"
PLAIN_NUMBER = r"^-?\d+(\.\d+)?$"


def as_cell(text: str) -> str:
    would_run = re.match(FORMULA_START, text) and not re.match(PLAIN_NUMBER, text)
    return f"'{text}" if would_run else text
