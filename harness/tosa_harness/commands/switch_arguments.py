"""The arguments that `enable` and `disable` share."""

import argparse
from pathlib import Path
from typing import Any

from tosa_harness.case import BadInput
from tosa_harness.cases.files import test_name
from tosa_harness.cases.schema import element_type
from tosa_harness.options import add_build
from tosa_harness.targets.build import Build, Target, find_build
from tosa_harness.targets.edit import editable


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("test", metavar="TEST", help="a test's name, file or * pattern; or TEST::CASE")
    add("--target", required=True, action="append", metavar="T", help="repeatable")
    add("--case", action="append", default=[], help="only this case, or * pattern; repeatable")
    add("--dtype", action="append", default=[], help="only this element type; repeatable")
    add_build(add)


def targets(arguments: argparse.Namespace) -> tuple[Build, list[Target]]:
    """Read BUILD.yaml as it is now, and return it with the targets whose lists are to be edited."""
    build = find_build(arguments.tosa_build)
    editable(build)
    return build, [build.target(name) for name in dict.fromkeys(arguments.target)]


def selectors(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the keys of a list entry that selects what the arguments name."""
    test, _, case = arguments.test.partition("::")
    for target in arguments.target:  # a name copied from pytest's output ends in `[TARGET]`
        case = case.removesuffix(f"[{target}]")
    try:
        dtypes = [name if "*" in name else str(element_type(name)) for name in arguments.dtype]
    except ValueError as error:
        raise BadInput(str(error)) from None
    cases = [case, *arguments.case] if case else arguments.case
    return {"test": [test_name(Path(test))], "case": cases, "dtype": dtypes}
