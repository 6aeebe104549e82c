"""A user's file as bytes, and the two ways in which a reader says that it is wrong."""

import gzip
import zlib
from pathlib import Path

from models.errors import UserError
from streams.documents import Report as Report

# A season of Big Data Bowl tracking, the largest file that users bring, is under 2 GiB.
MAX_FILE_BYTES = 4 << 30
_CHUNK_BYTES = 1 << 24


class InputError(UserError):
    """The input cannot be used at all. The message names the cause."""


def read_content(path: Path) -> bytes:
    """The file's bytes, unpacked if it is gzipped."""
    too_large = InputError(f"{path} holds more than the limit of {MAX_FILE_BYTES >> 30} GiB")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large
        with path.open("rb") as file:
            source = gzip.open(file) if file.peek(2).startswith(b"\x1f\x8b") else file  # noqa: SIM115
            chunks: list[bytes] = []
            while chunk := source.read(_CHUNK_BYTES):
                chunks.append(chunk)
                if len(chunks) * _CHUNK_BYTES > MAX_FILE_BYTES:
                    raise too_large
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"cannot read {path}: {getattr(error, 'strerror', None) or error}"
        ) from error
    if not chunks:
        raise InputError(f"{path} is empty")
    return b"".join(chunks)
