"""One parser with every command, from which the manual's page on the command line is made.

The program itself builds only the parser of the command that runs, so that it starts quickly.
"""

import argparse
from importlib import import_module

from tosa_harness.cli import COMMANDS


def whole_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("tosa-harness")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, text in COMMANDS.items():
        command = commands.add_parser(name, description=f"{text[0].upper()}{text[1:]}.")
        import_module(f"tosa_harness.commands.{name}").declare(command)
    return parser
