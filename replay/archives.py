"""Every file inside what a user names: a file, a folder or an archive. Nothing is put on disk."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from replay.files import InputError, Report, UnknownFormatError, check_size, read_within_limit

# Every season of tracking that the Big Data Bowl has released is under half of this.
MAX_UNPACKED_BYTES = 64 << 30
MAX_MEMBERS = 100_000
# A gzipped file in a zip in a .tar.gz is four deep.
MAX_NESTING = 6

_HEAD_BYTES = 512
_DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[Any], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    (b"\xfd7zXZ\0",): lzma.open,
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): bz2.open,
}
_NOT_UNPACKED = {b"\x28\xb5\x2f\xfd": "zstd", b"7z\xbc\xaf": "7-Zip", b"Rar!": "RAR"}
# zipfile raises RuntimeError for a member that is encrypted, or packed by a method that it lacks.
_DAMAGE = (
    *(OSError, EOFError, RuntimeError, UnicodeDecodeError),
    *(zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile),
)

_Opener = Callable[[], Any]


class LimitError(InputError):
    """A whole folder or archive is past a limit, so that going on would not help."""


class Member(NamedTuple):
    # As in games.zip/week1/a.json.
    path: Path
    content: bytes
    # The user named this very file, so it must be usable.
    named: bool


class Unpacker:
    """Walks one named path. A member that cannot be read is reported, and costs only itself."""

    def __init__(self, path: Path, report: Report) -> None:
        self.passed_over: list[Path] = []
        self._root, self._report = path, report
        self._member_count = self._unpacked_bytes = 0

    def __iter__(self) -> Iterator[Member]:
        if self._root.is_dir():
            return self._folder(self._root)
        return self._file(self._root, partial(self._root.open, "rb"), 0)

    def _folder(self, top: Path) -> Iterator[Member]:
        waiting, seen = [top], set()
        while waiting:
            path = waiting.pop()
            try:
                if path != top and not self._admits(path, path.name):
                    continue
                if path.is_file():
                    yield from self._file(path, partial(path.open, "rb"), 0)
                elif not path.is_dir():
                    self.passed_over.append(path)
                elif (real := path.resolve()) not in seen:
                    seen.add(real)
                    waiting += sorted(path.iterdir(), reverse=True)
            except OSError as error:
                self._report(f"cannot read {path}: {error.strerror}")

    def _file(self, path: Path, opener: _Opener, depth: int) -> Iterator[Member]:
        try:
            try:
                with opener() as stream:
                    yield from self._unpack(path, stream, depth)
            except _DAMAGE as error:
                cause = getattr(error, "strerror", None) or error
                raise InputError(f"cannot read {path}: {cause}") from error
        except InputError as error:
            # What an archive gave before it broke off is still good.
            if isinstance(error, LimitError) or not self._member_count:
                raise
            if isinstance(error, UnknownFormatError):
                self.passed_over.append(path)
            else:
                self._report(str(error))

    def _unpack(self, path: Path, source: IO[bytes], depth: int) -> Iterator[Member]:
        if depth > MAX_NESTING:
            raise InputError(f"{path} is packed more than the limit of {MAX_NESTING} deep")
        head = source.read(_HEAD_BYTES)
        stream = io.BufferedReader(_Rejoined(head, source, self._count_bytes))
        for marks, decompressed in _DECOMPRESSORS.items():
            if head.startswith(marks):
                yield from self._unpack(path, decompressed(stream), depth + 1)
                return
        if packer := _NOT_UNPACKED.get(head[:4]):
            raise InputError(f"{path} is packed with {packer}: unpack it, or use zip, gzip or xz")
        if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            on_disk = depth == 0 and source.seekable()
            whole = source if on_disk else io.BytesIO(read_within_limit(path, stream))
            yield from self._zip(path, whole, depth + 1)
        elif head[257:263] in (b"ustar\0", b"ustar "):
            yield from self._tar(path, stream, depth + 1)
        else:
            if depth == 0:
                check_size(path, path.stat().st_size)
            yield Member(path, read_within_limit(path, stream), not self._member_count)

    def _zip(self, path: Path, stream: IO[bytes], depth: int) -> Iterator[Member]:
        with zipfile.ZipFile(stream) as archive:
            if "[Content_Types].xml" in archive.namelist():
                raise UnknownFormatError(
                    f"{path} is an Office document. From a spreadsheet, save it as CSV UTF-8."
                )
            for entry in archive.infolist():
                inner = Path(f"{path}/{entry.filename}")
                if not entry.is_dir() and self._admits(inner, entry.filename):
                    yield from self._file(inner, partial(archive.open, entry), depth)

    def _tar(self, path: Path, stream: IO[bytes], depth: int) -> Iterator[Member]:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for entry in archive:
                inner = Path(f"{path}/{entry.name}")
                if self._admits(inner, entry.name, entry.isfile()):
                    yield from self._file(inner, partial(archive.extractfile, entry), depth)
        # A compressed stream's checksum comes last.
        while stream.read(1 << 20):
            pass

    def _admits(self, path: Path, name: str, is_file: bool = True) -> bool:
        self._member_count += 1
        if self._member_count > MAX_MEMBERS:
            raise LimitError(f"{self._root} holds more than the limit of {MAX_MEMBERS:,} files")
        parts = set(PurePosixPath(name).parts) - {".."}
        hidden = any(part.startswith(".") or part == "__MACOSX" for part in parts)
        if hidden and is_file:
            self.passed_over.append(path)
        return is_file and not hidden

    def _count_bytes(self, count: int) -> None:
        self._unpacked_bytes += count
        if self._unpacked_bytes > MAX_UNPACKED_BYTES:
            raise LimitError(
                f"{self._root} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB"
            )


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back, since few of these can seek."""

    def __init__(self, head: bytes, rest: IO[bytes], on_read: Callable[[int], None]) -> None:
        self._head, self._rest, self._on_read = io.BytesIO(head), rest, on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        self._on_read(len(data))
        buffer[: len(data)] = data
        return len(data)
