"""The arguments by which `show`, `export` and `reduce` choose cases, as `run` does."""

import argparse

from tosa_harness.engine.catalog import Catalog
from tosa_harness.formats.mlir.spelling import LLVM, OLDEST_LLVM
from tosa_harness.options import add_expressions, add_selection, at_least, selection_of


def declare(parser: argparse.ArgumentParser, nargs: str = "*") -> None:
    """Declare the tests, `-k`, `-m` and the targets. With `nargs="+"`, a test must be named."""
    parser.add_argument(
        "paths", nargs=nargs, metavar="TEST[::CASE]", help="a file or folder, or a test's name"
    )
    add_expressions(parser.add_argument)
    add_selection(parser.add_argument)


def declare_llvm(parser: argparse.ArgumentParser) -> None:
    """Declare `--llvm`, for a command that writes MLIR."""
    parser.add_argument(
        "--llvm",
        type=at_least(OLDEST_LLVM),
        default=LLVM,
        metavar="N",
        help=f"the major version of the MLIR that is to read the files; default {LLVM}",
    )


def catalog_of(arguments: argparse.Namespace) -> Catalog:
    return Catalog(selection_of(arguments, arguments.paths))
