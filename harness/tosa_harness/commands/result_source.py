"""Where `triage`, `coverage` and `conformance` get results: from files, or from their own run."""

import argparse
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from tosa_harness import options
from tosa_harness.case import BadInput
from tosa_harness.cases.files import is_test_file
from tosa_harness.engine.execution import execute
from tosa_harness.engine.planning import plan
from tosa_harness.engine.result import Result
from tosa_harness.report import outputs
from tosa_harness.report.merge import merge
from tosa_harness.report.progress import Progress
from tosa_harness.report.words import counted
from tosa_harness.targets.build import find_build

_ONLY_FOR_A_RUN = {
    "tosa_seed": "--seed",
    "tosa_options": "--option",
    "tosa_inputs": "--input",
    "tosa_expects": "--expect",
    "tosa_keywords": "-k",
    "tosa_markers": "-m",
    "tosa_jobs": "--jobs",
    "tosa_case_timeout": "--case-timeout",
    "tosa_start_timeout": "--start-timeout",
    "tosa_oracle_timeout": "--oracle-timeout",
    "tosa_results": "--results",
}


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="FILE", help="result files or folders of them; or tests to run")
    options.add_selection(add)
    own_run = parser.add_argument_group("with no result file, for its own run").add_argument
    options.add_expressions(own_run)
    options.add_workers(own_run)
    options.add_results(own_run)


def named_targets(arguments: argparse.Namespace) -> list[str]:
    return [*arguments.tosa_targets, *arguments.tosa_backends]


def _warn(gap: str) -> None:
    print(f"warning: {gap}", file=sys.stderr)


def results(
    arguments: argparse.Namespace,
    run_excluded: bool = False,
    note_gap: Callable[[str], None] = _warn,
    keeps_detail: bool = False,
) -> list[Result]:
    """Read the result files among the arguments or, if there are none, run the selected cases.

    `note_gap` is told of whatever the files lack, such as a shard. `keeps_detail` is for a
    caller that writes the HTML report.
    """
    files = [Path(word) for word in arguments.paths if is_results(word)]
    if not files:
        return _run(arguments, run_excluded, keeps_detail)
    misplaced = [
        flag
        for name, flag in _ONLY_FOR_A_RUN.items()
        if getattr(arguments, name) not in (None, "", [])
    ]
    if misplaced or len(files) < len(arguments.paths):
        what = misplaced[0] if misplaced else "a test"
        raise BadInput(f"{what} is for a run, and result files were given: choose one")
    merged = merge(files, names := named_targets(arguments), keeps_detail)
    for gap in merged.gaps:
        note_gap(gap)
    if found := [result for result in merged.results if not names or result.target in names]:
        return found
    raise BadInput("there are no results to go by")


def with_claims(found: Sequence[Result], arguments: argparse.Namespace) -> list[Result]:
    """Give results that state no claims, such as an earlier release's, those of BUILD.yaml."""
    if all(result.claims for result in found):
        return list(found)
    targets = find_build(arguments.tosa_build).targets
    claims = {name: one.spec.claims for name, one in targets.items() if one.spec.states_claims}
    return [one.changed(claims=one.claims or claims.get(one.target, [])) for one in found]


def is_results(word: str) -> bool:
    """Tell a result file, or a folder of them, from a test's path or name."""
    path = Path(word.partition("::")[0])
    if path.is_dir():
        return any(path.rglob("*.jsonl"))
    is_name = not path.suffix and not path.exists()
    return not is_name and not is_test_file(path.name)


def _run(arguments: argparse.Namespace, run_excluded: bool, keeps_detail: bool) -> list[Result]:
    arguments = argparse.Namespace(**vars(arguments), tosa_run_excluded=run_excluded)
    path = Path(arguments.tosa_results) if arguments.tosa_results else None
    outputs.check_outputs((path, outputs.RESULTS))
    run_options = replace(options.run_options_of(arguments), details=keeps_detail or bool(path))
    planned = plan(options.selection_of(arguments, arguments.paths), run_options)
    if not planned.cases:
        raise BadInput("no case is selected")
    targets = ", ".join(planned.settings.setups)
    cases = len({id(one.case) for one in planned.cases})
    print(f"running {counted(cases, 'case')} on {targets}", file=sys.stderr, flush=True)
    found, progress = [], Progress()
    excluded = sum(one.excluded is not None for one in planned.cases)
    with ExitStack() as stack:
        file = stack.enter_context(closing(outputs.ResultsFile(path))) if path else None
        for result in stack.enter_context(closing(execute(planned))):
            if file:
                file.write(result)
            if line := progress.add(result, excluded):
                print(line, file=sys.stderr, flush=True)
            found.append(
                result if keeps_detail or not result.detail else replace(result, detail={})
            )
    return found
