"""Keeps files that hold the row of the game on air, for graphics programs that watch a file."""

import asyncio
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gainline.web.desk import MAIN_OUTPUT, OUTPUT_NAME, Output
from gainline.web.gateway import Gateway
from gainline.web.graphics import FORMATS, Row
from models.errors import UserError
from streams.whole_file import write_whole

log = logging.getLogger(__name__)

_CHECK_EVERY_S = 0.1


class GraphicsFile(NamedTuple):
    output: str
    path: Path

    def write(self, row: Row) -> None:
        write_whole(self.path, FORMATS[self.path.suffix[1:].lower()].write(row))


def graphics_files(arguments: Sequence[str]) -> list[GraphicsFile]:
    files: list[GraphicsFile] = []
    for argument in arguments:
        named = re.fullmatch(f"({OUTPUT_NAME})=(.+)", argument)
        output, path = (named[1], Path(named[2])) if named else (MAIN_OUTPUT, Path(argument))
        if path.suffix[1:].lower() not in FORMATS:
            raise UserError(f"--graphics-file: {path.name!r} must end in .{', .'.join(FORMATS)}")
        if not path.parent.is_dir():
            raise UserError(f"--graphics-file: there is no folder {path.parent}")
        if any(path.resolve() == file.path.resolve() for file in files):
            raise UserError(f"--graphics-file: {path} is named twice")
        files.append(GraphicsFile(output, path))
    return files


async def keep_written(gateway: Gateway, file: GraphicsFile) -> None:
    await gateway.ready.wait()
    if file.output not in gateway.desk.outputs:
        await gateway.desk.set_output(file.output, Output())
    written, trouble = None, None
    try:
        while True:
            row = gateway.row(None, gateway.desk.outputs.get(file.output, Output(blank=True)))
            try:
                if row != written:
                    # The file may be on a slow share.
                    await asyncio.to_thread(file.write, row)
                written, trouble = row, None
            # Windows refuses to replace a file while another program is reading it.
            except OSError as error:
                if trouble != (trouble := error.errno):
                    log.warning("cannot write %s (%s); trying again", file.path, error)
            await asyncio.sleep(_CHECK_EVERY_S)
    finally:
        # A number that nothing will update must not stay on air.
        with suppress(OSError):
            file.write(Row())
