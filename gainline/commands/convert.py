"""`gainline convert`: past games as MQTT messages."""

import sys
from argparse import Namespace

from gainline.console import Problems, progress
from replay.messages import message_line
from replay.script import as_run, in_turn, run_id
from replay.sources import read_scripts


def run(options: Namespace) -> None:
    run = run_id(options.run)
    scripts = read_scripts(options.files, options.tracking, options.game, Problems())
    length = 0 if sys.stdout.isatty() else sum(script.length for script in scripts)
    with progress("converting", length) as advance:
        for _, key, event in in_turn(scripts):
            sys.stdout.buffer.write(message_line(key, as_run(event, run)))
            advance(1)
