"""`gainline run`: the worker."""

import gc
from argparse import Namespace
from contextlib import suppress

from gainline.loop import run_loop
from models.bundle import load_models
from models.errors import UserError
from streams.recorder import recording
from streams.served import serve


def run(options: Namespace) -> None:
    models = load_models(options.models)
    # What start-up built lives for ever, so the collector need not walk it between plays.
    gc.freeze()

    def ready() -> None:
        if options.ready_file:
            options.ready_file.touch()
        print(f"ready: subscribed to events and frames, with models {models.id}", flush=True)

    def not_ready() -> None:
        if options.ready_file:
            options.ready_file.unlink(missing_ok=True)

    if options.ready_file and not options.ready_file.parent.is_dir():
        raise UserError(f"--ready-file: there is no folder {options.ready_file.parent}")
    not_ready()
    # Being stopped is how a worker ends, so it is no failure.
    with suppress(KeyboardInterrupt), recording(options.record) as recorder:
        run_loop(serve(options.mqtt, options.redis, options.client_id, models, ready, recorder))
    not_ready()
