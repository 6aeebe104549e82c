"""`gainline analyze`: studies, as tables and plots. Each is a module of `gainline.studies`."""

from argparse import Namespace
from importlib import import_module


def run(options: Namespace) -> None:
    import_module(f"gainline.studies.{options.study.replace('-', '_')}").run(options)
