"""Every command's options. They import nothing heavy, so `--help` stays quick."""

import argparse
from typing import NoReturn

from gainline.log_lines import without_logins
from gainline.options.analyze import add_analyze
from gainline.options.evaluate import add_evaluate
from gainline.options.feeds import add_feed, add_watch
from gainline.options.operations import add_doctor, add_run
from gainline.options.predict import add_predict
from gainline.options.ratings import add_ratings
from gainline.options.replay import add_convert, add_replay
from gainline.options.site import add_demo, add_serve
from gainline.options.train import add_train


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It repeats the arguments that it did not understand, which may be URLs."""
        super().error(without_logins(message))


def command_line() -> argparse.ArgumentParser:
    parser = _Parser(prog="gainline", description="Live in-game analytics: MQTT in, Redis out.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    add_demo(command("demo", "Play the sample games live, on the pages and in the terminal."))
    add_run(command("run", "Run the worker: events in from MQTT, updates out on Redis."))
    add_serve(command("serve", "Run the gateway: the pages, tablet alerts and graphics."))
    add_doctor(command("doctor", "Check a set-up before kickoff, and name each mend."))
    add_watch(command("watch", "Follow today's real games, on the pages and in the terminal."))
    add_feed(command("feed", "Bridge a vendor's live feed to an MQTT broker."))
    add_replay(command("replay", "Replay past games, in process or to an MQTT broker."))
    add_convert(command("convert", "Print past games as MQTT messages, one a line."))
    add_predict(command("predict", "Score one situation, or a file of them."))
    add_analyze(command("analyze", "Studies, as tables and plots."))
    add_ratings(command("ratings", "Rate teams, or refresh the ratings that the engine uses."))
    add_train(command("train", "Fit models. Needs the train extra."))
    add_evaluate(command("evaluate", "Score the models on finished games, and against peers."))

    schema = command("schema", "Print the JSON Schema of events, frames or updates.")
    schema.add_argument("name", choices=("event", "frame", "update"))
    return parser
