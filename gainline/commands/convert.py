"""`gainline convert`: past games as MQTT messages."""

import sys
from argparse import Namespace

from gainline.console import Problems, note, progress
from replay.faults import parse_faults, with_faults
from replay.messages import message_line
from replay.releases import Releases
from replay.script import Script, as_run, in_turn, run_id
from replay.seek import from_moment, parse_moment
from replay.sources import read_scripts


def run(options: Namespace) -> None:
    run = run_id(options.run)
    scripts = chosen_scripts(options, Problems())
    length = 0 if sys.stdout.isatty() else sum(script.length for script in scripts)
    with progress("converting", length) as advance:
        for _, key, event in in_turn(scripts):
            sys.stdout.buffer.write(message_line(key, as_run(event, run)))
            advance(1)


def chosen_scripts(options: Namespace, problems: Problems) -> list[Script]:
    """What the options that `convert` and `replay` share ask for."""
    moment = None if options.seek is None else parse_moment(options.seek)
    faults = None if options.faults is None else parse_faults(options.faults)
    releases = Releases(note, options.base_url, progress)
    paths, games_of = releases.resolve(options.files, options.game)
    scripts = read_scripts(paths, options.tracking, options.game, problems, games_of)
    if moment:
        scripts = [from_moment(script, moment, problems) for script in scripts]
    if faults:
        note(f"rehearsal with simulated faults, seed {options.seed}: {', '.join(sorted(faults))}")
        scripts = [with_faults(script, faults, options.seed) for script in scripts]
    return scripts
