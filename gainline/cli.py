"""Hands the command line over to one module of `gainline.commands`."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from gainline.console import note, start_logging
from gainline.options import command_line
from models.errors import UserError

EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    options = command_line().parse_args(arguments)
    start_logging()
    try:
        import_module(f"gainline.commands.{options.command}").run(options)
        sys.stdout.flush()
    except UserError as error:
        note(str(error), "error")
        return EXIT_BAD_INPUT
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        # The reader has what it wanted, as with `| head`. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
