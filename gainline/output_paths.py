"""Whether a command can write where it was told to."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from models.errors import UserError


def check_table_path(path: Path, inputs: Iterable[Path]) -> None:
    check_output_path(path, (".parquet", ".csv"), inputs)


def check_page_path(path: Path | None) -> None:
    if path:
        check_output_path(path, (".pdf", ".png", ".svg"))


def check_output_path(
    path: Path, endings: Sequence[str], inputs: Iterable[Path] = (), option: str = "--out"
) -> None:
    """Before the work, so that none is wasted."""
    if path.suffix.lower() not in endings:
        raise UserError(
            f"{option} takes a name that ends in {' or '.join(endings)}, not {path.name!r}"
        )
    if not path.parent.is_dir():
        raise UserError(f"{option}: there is no folder {path.parent}")
    if path.resolve() in (each.resolve() for each in inputs):
        raise UserError(f"{option} would overwrite the input {path}")


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot write to {folder}: {error.strerror}") from error


def make_folder(folder: Path | None) -> None:
    """Before the work, so that none is wasted."""
    if folder:
        with writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)
