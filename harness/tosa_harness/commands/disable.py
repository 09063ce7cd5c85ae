"""`tosa-harness disable`: put a test on a target's exclude list.

A target is one backend with its suites, and its `exclude` list names the cases that it does not
run. `targets/switch.py` decides on the edit, and `cli.py` calls `declare` and `main`.
"""

import argparse

from tosa_harness.case import BadInput
from tosa_harness.commands import switch_arguments
from tosa_harness.targets.edit import apply
from tosa_harness.targets.selectors import Exclusion
from tosa_harness.targets.switch import disabling, selectors_text


def declare(parser: argparse.ArgumentParser) -> None:
    switch_arguments.declare(parser)
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why it cannot run")
    parser.add_argument("--issue", metavar="URL", help="where the fault is tracked")


def main(arguments: argparse.Namespace) -> int:
    if not arguments.reason.strip():
        raise BadInput("--reason needs some text: say why the test cannot run")
    build, targets = switch_arguments.targets(arguments)
    entry = Exclusion(
        **switch_arguments.selectors(arguments), reason=arguments.reason, issue=arguments.issue
    )
    planned = {target.name: disabling(target, entry) for target in targets}
    if changes := [change for changes in planned.values() for change in changes]:
        apply(build, changes)
    for name, changes in planned.items():
        print(f"{name}: {'disabled' if changes else 'already disabled:'} {selectors_text(entry)}")
    return 0
