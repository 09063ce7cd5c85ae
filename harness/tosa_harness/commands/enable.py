"""`tosa-harness enable`: take a test off a target's exclude list.

A target is one backend with its suites, and its `exclude` list names the cases that it does not
run. The command also points out the entries that still exclude some of the test's cases, or expect
them to fail. `targets/switch.py` decides on the edit, and `cli.py` calls `declare` and `main`.
"""

import argparse

from tosa_harness.commands import switch_arguments
from tosa_harness.targets.edit import apply
from tosa_harness.targets.selectors import Entry
from tosa_harness.targets.switch import enabling, selectors_text, still_listed

declare = switch_arguments.declare


def main(arguments: argparse.Namespace) -> int:
    build, targets = switch_arguments.targets(arguments)
    wanted = Entry(**switch_arguments.selectors(arguments))
    planned = {target.name: enabling(target, wanted) for target in targets}
    if changes := [change for changes in planned.values() for change in changes]:
        apply(build, changes)
    for target in switch_arguments.targets(arguments)[1]:
        done = "enabled" if planned[target.name] else "already enabled:"
        print(f"{target.name}: {done} {selectors_text(wanted)}")
        for key in ("exclude", "xfail"):
            for line in still_listed(target, wanted, key):
                print(line)
    return 0
