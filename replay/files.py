"""A user's file as bytes, and the ways in which a reader says that it is wrong."""

import gzip
import io
import zlib
from pathlib import Path

from models.errors import UserError
from streams.documents import Report as Report

# A season of Big Data Bowl tracking, the largest file that users bring, is under 2 GiB.
MAX_FILE_BYTES = 4 << 30
_CHUNK_BYTES = 1 << 20


class InputError(UserError):
    """The input cannot be used at all. The message names the cause."""


class UnknownFormatError(InputError):
    """Not a damaged file of games, but some other kind of file."""


def read_content(path: Path) -> bytes:
    """The file's bytes, unpacked if it is gzipped."""
    try:
        check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            gzipped = file.peek(2).startswith(b"\x1f\x8b")
            return read_within_limit(path, gzip.GzipFile(fileobj=file) if gzipped else file)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"cannot read {path}: {getattr(error, 'strerror', None) or error}"
        ) from error


def read_within_limit(path: Path, stream: io.BufferedIOBase) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        content.write(chunk)
        check_size(path, content.tell())
    if not content.tell():
        raise UnknownFormatError(f"{path} is empty")
    return content.getvalue()


def check_size(path: Path, size_bytes: int) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise InputError(f"{path} holds more than the limit of {MAX_FILE_BYTES >> 30} GiB")
